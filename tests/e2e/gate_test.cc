// The server's own classes in this process, on the database of the server beside it.
#include <future>

#include <grpcpp/generic/generic_stub.h>

#include "fabscope/v1/run.pb.h"
#include "server/api/grpc_server.h"
#include "server/service/run_calls.h"
#include "server/service/summary_calls.h"
#include "tests/e2e/harness.h"

namespace fabscope::testing {
namespace {

class GateTest : public EndToEndTest {
 protected:
  std::string DatabaseUrl() const {
    return "user=fabscope dbname=postgres port=5432 host=" + (folder() / "data/postgres").string();
  }
};

std::vector<const google::protobuf::MethodDescriptor*> EveryMethod() {
  std::vector<const google::protobuf::MethodDescriptor*> methods;
  for (const auto& entry :
       std::filesystem::directory_iterator(FABSCOPE_SOURCE_DIR "/proto/fabscope/v1")) {
    const auto* file = google::protobuf::DescriptorPool::generated_pool()->FindFileByName(
        "fabscope/v1/" + entry.path().filename().string());
    for (int i = 0; i < file->service_count(); ++i) {
      for (int j = 0; j < file->service(i)->method_count(); ++j)
        methods.push_back(file->service(i)->method(j));
    }
  }
  return methods;
}

TEST_F(GateTest, EveryMethodPassesTheAuthorizer) {
  Backend backend(DatabaseUrl(), Limits());
  const auto server = GrpcServer::Start("127.0.0.1:0", backend, [](const AccessRequest& access) {
                        return MakeError(v1::ERROR_REASON_FORBIDDEN,
                                         access.request.GetTypeName() + " " + access.credentials);
                      }).value();
  grpc::GenericStub stub(server->InProcessChannel());
  ASSERT_GE(EveryMethod().size(), 19);
  for (const auto* method : EveryMethod()) {
    grpc::ClientContext context;
    context.AddMetadata("authorization", "Bearer t");
    const grpc::Slice nothing;
    const grpc::ByteBuffer request(&nothing, 1);
    grpc::ByteBuffer response;
    std::promise<grpc::Status> done;
    stub.UnaryCall(&context, "/" + method->service()->full_name() + "/" + method->name(), {},
                   &request, &response,
                   [&](const grpc::Status& status) { done.set_value(status); });
    const grpc::Status status = done.get_future().get();
    EXPECT_EQ(status.error_code(), grpc::PERMISSION_DENIED) << method->name();
    EXPECT_EQ(status.error_message(), method->input_type()->full_name() + " Bearer t");
  }
}

TEST_F(GateTest, CancelledWorkStopsAndChangesNothing) {
  Shell("fabscope-bench generate 100000 1 0 >t.csv; fabscope upload t.csv --project p --name r");
  const std::string before = Sql("SELECT import_id, (SELECT count(*) FROM chunks) FROM runs");
  Backend backend(DatabaseUrl(), Limits());
  std::atomic<int> checks = 0;
  const Call call{backend, Cancellation([&] { return ++checks > 3; })};
  v1::GetSummaryRequest summary;
  summary.set_run("projects/p/runs/r");
  summary.mutable_window()->set_start(0);
  EXPECT_TRUE(absl::IsCancelled(GetSummary(call, summary).status()));
  EXPECT_EQ(checks.exchange(0), 4);
  v1::ReimportRunRequest reimport;
  reimport.set_name(summary.run());
  EXPECT_TRUE(absl::IsCancelled(ReimportRun(call, reimport).status()));
  EXPECT_EQ(Sql("SELECT import_id, (SELECT count(*) FROM chunks) FROM runs"), before);
}

}  // namespace
}  // namespace fabscope::testing
