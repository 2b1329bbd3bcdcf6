// Page sizes and tokens, the same for every list.
#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "fabscope/stored/v1/profile.pb.h"

namespace fabscope {

class Page {
 public:
  // `request` has `page_size` and `page_token`. A token is valid only while the same imports are
  // read.
  template <typename Request>
  static absl::StatusOr<Page> Of(Request request, const std::vector<int64_t>& imports = {},
                                 int32_t max_size = 1000) {
    const int32_t size = std::min(request.page_size(), max_size);
    const std::string token = request.page_token();
    request.clear_page_size();
    request.clear_page_token();
    return Read(size, token, request, imports);
  }

  int32_t size() const { return size_; }
  bool is_first() const { return position_.scope().empty(); }

  // What NextToken was given for this page; 0 and empty on the first.
  int64_t number(int which) const {
    return which < position_.numbers_size() ? position_.numbers(which) : 0;
  }
  const std::string& text() const { return position_.text(); }
  // For lists whose first number counts the items before the page.
  int64_t offset() const { return std::clamp<int64_t>(number(0), 0, INT32_MAX); }

  std::string NextToken(const std::vector<int64_t>& numbers, const std::string& text = "") const;

  // Names the page that has this token, for what one page leaves in the cache for the next.
  std::string KeyOf(const std::string& token) const { return digest_ + token; }
  const std::string& token() const { return token_; }

  // Fetch size() + 1 items. This drops the extra one, and says whether there was one.
  template <typename Item>
  bool Trim(std::vector<Item>& items) const {
    if (std::ssize(items) <= size_) return false;
    items.resize(size_);
    return true;
  }

  // For a list that is made whole: keeps this page of it, and returns the next page's token.
  template <typename Item>
  std::string Cut(std::vector<Item>& items) const {
    items.erase(items.begin(), items.begin() + std::min(offset(), std::ssize(items)));
    return Trim(items) ? NextToken({offset() + size_}) : "";
  }

 private:
  static absl::StatusOr<Page> Read(int32_t size, const std::string& token,
                                   const google::protobuf::MessageLite& request,
                                   const std::vector<int64_t>& imports);

  int32_t size_ = 0;
  // Of the rest of the request, and of the imports. A token holds its start.
  std::string digest_;
  std::string token_;
  stored::v1::PagePosition position_;
};

}  // namespace fabscope
