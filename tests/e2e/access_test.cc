#include <future>

#include <fmt/core.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>

#include "base/text.h"
#include "fabscope/v1/run.pb.h"
#include "server/service/admission.h"
#include "tests/e2e/harness.h"

namespace fabscope::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
namespace protobuf = google::protobuf;

std::vector<const protobuf::MethodDescriptor*> EveryMethod() {
  std::vector<const protobuf::MethodDescriptor*> methods;
  for (const auto& entry :
       std::filesystem::directory_iterator(FABSCOPE_SOURCE_DIR "/proto/fabscope/v1")) {
    const auto* file = protobuf::DescriptorPool::generated_pool()->FindFileByName(
        "fabscope/v1/" + entry.path().filename().string());
    for (int i = 0; i < file->service_count(); ++i) {
      for (int j = 0; j < file->service(i)->method_count(); ++j)
        methods.push_back(file->service(i)->method(j));
    }
  }
  return methods;
}

class AccessTest : public EndToEndTest {
 protected:
  // Makes a run `r` in the projects `mine` and `mine2`, and turns access control on.
  void Lock() {
    Shell(
        R"(for project in mine mine2; do fabscope upload "$SAMPLES/fir-synthetic" --project $project --name r; done
             fabscope-server --data-dir data create-admin-token >admin)");
  }

  std::string NewToken(const std::string& flags) {
    return std::string(
        Trim(Shell("FABSCOPE_TOKEN=$(cat admin) fabscope token create 2>/dev/null " + flags)));
  }

  grpc::Status CallWith(const std::string& secret, const protobuf::MethodDescriptor& method,
                        const std::string& bytes = "") {
    if (channel_ == nullptr)
      channel_ = grpc::CreateChannel(Shell("printf %s $FABSCOPE_SERVER"),
                                     grpc::InsecureChannelCredentials());
    grpc::GenericStub stub(channel_);
    grpc::ClientContext context;
    if (!secret.empty()) context.AddMetadata("authorization", "Bearer " + secret);
    const grpc::Slice slice(bytes);
    const grpc::ByteBuffer request(&slice, 1);
    grpc::ByteBuffer response;
    std::promise<grpc::Status> done;
    stub.UnaryCall(&context, "/" + method.service()->full_name() + "/" + method.name(), {},
                   &request, &response,
                   [&](const grpc::Status& status) { done.set_value(status); });
    return done.get_future().get();
  }

 private:
  std::shared_ptr<grpc::Channel> channel_;
};

TEST_F(AccessTest, EveryMethodNeedsATokenAndItsRole) {
  Lock();
  const std::string reader = NewToken("--role read --all-projects");
  const std::string uploader = NewToken("--role upload --all-projects");
  const std::string admin = NewToken("--role admin --all-projects");
  std::map<std::string, std::set<std::string>> refused;
  for (const auto* method : EveryMethod()) {
    EXPECT_EQ(CallWith("", *method).error_code(), grpc::UNAUTHENTICATED) << method->name();
    EXPECT_EQ(CallWith(admin + "0", *method).error_code(), grpc::UNAUTHENTICATED) << method->name();
    for (const std::string& secret : {reader, uploader, admin}) {
      if (CallWith(secret, *method).error_code() == grpc::PERMISSION_DENIED)
        refused[secret].insert(method->name());
    }
  }
  std::set<std::string> expected;
  EXPECT_EQ(refused[admin], expected);
  expected = {"CreateToken", "DeleteRun",  "ListTokens",  "PruneRuns",    "PurgeRun",
              "ReimportRun", "RestoreRun", "RevokeToken", "UpdatePolicy", "UpdateRule"};
  expected.insert(
      {"CreateWebhook", "DeleteWebhook", "ListDeliveries", "ListWebhooks", "TestWebhook"});
  expected.insert({"DeleteProject", "RenameInHistory", "RenameProject"});
  EXPECT_EQ(refused[uploader], expected);
  expected.insert(
      {"CreateUpload", "FinishUpload", "ListSignatures", "PlanUpload", "UpdateRun", "WritePiece"});
  EXPECT_EQ(refused[reader], expected);
}

TEST(AdmissionTest, EveryMethodDeclaresItsRoleAndEveryStreamItsCost) {
  for (const auto* method : EveryMethod()) {
    const v1::Admission& admission = AdmissionOf(*method);
    EXPECT_NE(admission.needs(), v1::Admission::NEEDS_UNSPECIFIED) << method->name();
    if (method->name() == "GetBadge") {
      // Its one small chunk cannot stall, but it reads the histories.
      EXPECT_EQ(admission.cost(), v1::Admission::COST_QUERY);
    } else {
      const bool waits_for_a_peer = method->server_streaming() || method->name() == "TestWebhook";
      EXPECT_EQ(admission.cost() == v1::Admission::COST_DOWNLOAD, waits_for_a_peer)
          << method->name();
    }
    if (admission.costly_fields().empty()) continue;
    // A misspelt field would make even this costly.
    const protobuf::Message& empty =
        *protobuf::MessageFactory::generated_factory()->GetPrototype(method->input_type());
    EXPECT_EQ(CostOfCall(*method, empty), v1::Admission::COST_UNSPECIFIED) << method->name();
  }
}

// Calls `visit` for each single text field of the message, and of the single messages in it.
void VisitTexts(
    protobuf::Message& message,
    const std::function<void(protobuf::Message&, const protobuf::FieldDescriptor&)>& visit) {
  for (int i = 0; i < message.GetDescriptor()->field_count(); ++i) {
    const protobuf::FieldDescriptor& field = *message.GetDescriptor()->field(i);
    if (field.is_repeated()) continue;
    if (field.type() == protobuf::FieldDescriptor::TYPE_STRING) visit(message, field);
    if (field.message_type() != nullptr && field.containing_oneof() == nullptr)
      VisitTexts(*message.GetReflection()->MutableMessage(&message, &field), visit);
  }
}

// The API's own comments say which fields name a resource, so a new one cannot go unchecked.
TEST_F(AccessTest, NoFieldOfAnyMethodReachesAnotherProject) {
  Lock();
  const std::string secret = NewToken("--role admin --project mine");
  const std::string resource_fields = Shell(
      R"(awk '/\/\/.*`projects\/P/ && !/Needed only|R in/ { marked = 1 } /\/\/.*Needed only/ { marked = 1 }
      /^ *string [a-z_]+ =/ && marked { print $2 } /=|[{]/ && !/\/\// { marked = 0 }' "$SOURCE"/proto/fabscope/v1/*.proto; echo candidate)");
  const auto is_resource = [&](const protobuf::FieldDescriptor& field) {
    return std::ranges::count(Split(resource_fields, '\n'), field.name()) > 0;
  };
  int checked = 0;
  for (const auto* method : EveryMethod()) {
    const std::unique_ptr<protobuf::Message> request(
        protobuf::MessageFactory::generated_factory()->GetPrototype(method->input_type())->New());
    VisitTexts(*request, [&](protobuf::Message& owner, const protobuf::FieldDescriptor& field) {
      if (is_resource(field)) owner.GetReflection()->SetString(&owner, &field, "projects/mine");
    });
    const grpc::Status on_own = CallWith(secret, *method, request->SerializeAsString());
    // A new name would be another project's.
    EXPECT_EQ(on_own.error_code() == grpc::PERMISSION_DENIED, method->name() == "RenameProject")
        << method->name();
    VisitTexts(*request, [&](protobuf::Message& owner, const protobuf::FieldDescriptor& field) {
      if (!is_resource(field)) return;
      for (const char* foreign : {"projects/mine2", "projects/mine2/runs/r"}) {
        owner.GetReflection()->SetString(&owner, &field, foreign);
        EXPECT_EQ(CallWith(secret, *method, request->SerializeAsString()).error_code(),
                  grpc::PERMISSION_DENIED)
            << field.full_name();
      }
      owner.GetReflection()->SetString(&owner, &field, "projects/mine");
      ++checked;
    });
  }
  EXPECT_GE(checked, 40);
  const std::string as_owner = "export FABSCOPE_TOKEN=" + secret + "; ";
  EXPECT_THAT(
      Shell(as_owner +
            "fabscope projects; fabscope diff mine/r mine/r; fabscope token list --project mine"),
      ::testing::AllOf(Not(HasSubstr("mine2")), Not(HasSubstr("create-admin-token"))));
  EXPECT_THAT(Refusal(as_owner + "fabscope token create --role admin --all-projects"),
              HasSubstr("projects/mine only"));
  EXPECT_THAT(Refusal(as_owner + "fabscope token revoke 1 --project mine"),
              HasSubstr("no token 1"));
}

TEST_F(AccessTest, ATokenIsStoredHashedAndEndsWhenRevokedOrExpired) {
  EXPECT_THAT(Refusal("fabscope token create --role read --all-projects"),
              HasSubstr("create-admin-token"));
  Lock();
  const std::string brief = NewToken("--role admin --all-projects --expire-days 1");
  const std::string other = NewToken("--role read --project mine");
  EXPECT_THAT(Sql("SELECT * FROM tokens"), Not(HasSubstr(other.substr(9, 20))));
  EXPECT_THAT(
      Refusal("FABSCOPE_TOKEN=" + brief + " fabscope token create --role read --all-projects"),
      HasSubstr("cannot outlive"));
  EXPECT_EQ(Sql("SELECT round(extract(epoch FROM expire_time - create_time) / 3600) FROM tokens "
                "WHERE id = 2"),
            "24\n");
  Sql("UPDATE tokens SET expire_time = now() WHERE id = 2");
  EXPECT_THAT(Refusal("FABSCOPE_TOKEN=" + brief + " fabscope projects"), HasSubstr("has expired"));

  const std::string download =
      R"(curl -s -o file -w '%{http_code}' -G $HTTP/fabscope.v1.RunService/DownloadFile --data-urlencode 'message={"run": "projects/mine/runs/r", "path": "xrt.ini"}' )";
  EXPECT_EQ(Shell(download), "401");
  Shell("curl -fs -c jar -X POST $HTTP/sign-in -H 'Authorization: Bearer " + other + "'");
  EXPECT_EQ(Shell(download + "-b jar"), "200");
  EXPECT_EQ(Shell(download + "-b jar -H 'Origin: http://elsewhere.example'"), "403");
  Shell("export FABSCOPE_TOKEN=$(cat admin); fabscope token revoke 3; fabscope token revoke 1");
  EXPECT_EQ(Shell(download + "-b jar"), "401");
  EXPECT_THAT(Refusal("fabscope projects"), HasSubstr("needs a token"));
}

TEST_F(AccessTest, NoFlagOrVariableWidensOrHidesAToken) {
  Lock();
  const std::string admin = "export FABSCOPE_TOKEN=$(cat admin) FABSCOPE_PROJECT=mine2; ";
  EXPECT_THAT(Refusal(admin + "fabscope token create --role read --project mine --all-projects"),
              HasSubstr("excludes"));
  const std::string local = "FABSCOPE_TOKEN=" + NewToken("--role admin --project mine");
  const std::string farm = "FABSCOPE_TOKEN=" + NewToken("--role upload --project mine");
  const std::string ids = " fabscope token list --format csv | tail -n +2 | cut -d, -f1";
  EXPECT_EQ(Shell(admin + ids), "1\n2\n3\n");
  EXPECT_EQ(Shell(local + ids), "2\n3\n");

  Shell(farm + " fabscope pin mine/r");
  EXPECT_THAT(Refusal(farm + " fabscope pin mine/r --undo"), HasSubstr("needs the role admin"));
  Shell(local + " fabscope pin mine/r --undo");
  EXPECT_THAT(Refusal(admin + "fabscope token revoke 010"), HasSubstr("no token 10"));
  EXPECT_THAT(Shell("fabscope-server --data-dir dta create-admin-token 2>&1"),
              HasSubstr("NEW database"));
}

TEST_F(AccessTest, BothPortsServeTls) {
  Lock();
  StopServer(SIGTERM);
  Shell(
      R"(openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=test \
             -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem)");
  EXPECT_THAT(Refusal("fabscope-server --data-dir data --tls-cert cert.pem --tls-key cert.pem"),
              HasSubstr("TLS"));
  StartServer({"--tls-cert", folder() / "cert.pem", "--tls-key", folder() / "key.pem",
               "--public-url", "https://fabscope.example/"});
  const std::string show = "FABSCOPE_TOKEN=$(cat admin) fabscope show mine/r ";
  EXPECT_THAT(Shell(show + "--server grpcs://$FABSCOPE_SERVER --ca-file cert.pem"),
              HasSubstr("https://fabscope.example/projects/mine/runs/r"));
  EXPECT_THAT(Refusal(show + "--server grpcs://$FABSCOPE_SERVER"), HasSubstr("--ca-file"));
  EXPECT_THAT(Refusal(show), HasSubstr("grpcs://"));
  EXPECT_THAT(
      Shell(
          R"sh(curl -sf --cacert cert.pem --json {} -H 'Host: fabscope.example' -H "Authorization: Bearer $(cat admin)" \
                         ${HTTP/http/https}/fabscope.v1.RunService/ListProjects)sh"),
      HasSubstr("projects/mine2"));
  EXPECT_NE(Try("curl -sf $HTTP/healthz").exit_code, 0);
}

}  // namespace
}  // namespace fabscope::testing
