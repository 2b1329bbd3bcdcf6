#include "server/model/piece_inbox.h"

#include <thread>

#include <gtest/gtest.h>

namespace fabscope::testing {
namespace {

constexpr std::chrono::milliseconds kNoPatience(0);

TEST(PieceInboxTest, GivesEachPieceOnceAndWaitsForOneThatIsLate) {
  PieceInbox inbox;
  inbox.Put(0, 1, "early");
  EXPECT_EQ(inbox.Take(1, 0, kNoPatience), std::nullopt);
  EXPECT_EQ(inbox.Take(0, 1, kNoPatience), "early");
  EXPECT_EQ(inbox.Take(0, 1, kNoPatience), std::nullopt);
  const std::jthread sender([&] { inbox.Put(1, 0, "late"); });
  EXPECT_EQ(inbox.Take(1, 0, std::chrono::minutes(1)), "late");
}

TEST(PieceInboxTest, DropsWhatItHasNoRoomFor) {
  PieceInbox inbox;
  inbox.Put(0, 0, std::string(PieceInbox::kMostBytes, 'x'));
  inbox.Put(0, 1, "dropped");
  EXPECT_EQ(inbox.Take(0, 1, kNoPatience), std::nullopt);
  EXPECT_NE(inbox.Take(0, 0, kNoPatience), std::nullopt);
  inbox.Put(0, 2, "kept");
  EXPECT_EQ(inbox.Take(0, 2, kNoPatience), "kept");
}

TEST(PieceInboxTest, AnUploadHasOneOnlyWhileAnImportHoldsIt) {
  PieceInboxes inboxes;
  std::shared_ptr<PieceInbox> inbox = inboxes.Open(7);
  EXPECT_EQ(inboxes.Find(7), inbox);
  EXPECT_EQ(inboxes.Find(8), nullptr);
  inbox.reset();
  EXPECT_EQ(inboxes.Find(7), nullptr);
}

}  // namespace
}  // namespace fabscope::testing
