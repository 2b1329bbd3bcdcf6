// Turns a table as the vendor labels it into a v1::Table with stable ids.
#pragma once

#include <string_view>
#include <vector>

#include "present/table.h"
#include "server/import/import.h"

namespace fabscope::xrt {

class VendorTable {
 public:
  explicit VendorTable(std::string_view title);

  static bool IsKnownTitle(std::string_view title);

  // `label` may end in a unit in brackets, and may hold the viewer's HTML.
  void AddColumn(std::string_view label);

  // Missing cells are unknown. A cell that should be a number and is not is counted as damage.
  void AddRow(const std::vector<std::string_view>& cells, const Place& place,
              Diagnostics& diagnostics);

  const std::string& id() const { return table_.id(); }
  size_t column_count() const { return kinds_.size(); }
  int64_t cell_count() const { return int64_t{table_.rows_size() + 1} * table_.columns_size(); }
  bool IsTextColumn(size_t column) const { return kinds_[column] == Kind::kText; }

  // Hands the table to the import, along with the kernels and settings that it names.
  absl::Status Store(Import& import) &&;

 private:
  enum class Kind : uint8_t { kText, kNumber, kEither };

  v1::Table table_;
  std::vector<Kind> kinds_;
  absl::flat_hash_map<std::string, int> column_ids_;
};

}  // namespace fabscope::xrt
