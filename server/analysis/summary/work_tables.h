// The tables of the cores' steady state, of their waits by FIFO, and of their functions.
#pragma once

#include "present/table.h"
#include "server/analysis/trace/core_work.h"
#include "server/analysis/trace/graph_routes.h"

namespace fabscope {

class WorkTables {
 public:
  // The profile must outlive this.
  explicit WorkTables(const Profile& profile);

  void Add(const Core& core, const CoreWork& work);
  std::vector<v1::Table> Finish() &&;

 private:
  void AddSteadyRow(const Core& core, const CoreWork& work);
  void AddWaitRows(const Core& core, const CoreWork& work);
  void AddFunctionRows(const Core& core, const CoreWork& work);

  const Profile& profile_;
  GraphRoutes routes_;
  ClockId clock_ = kHostClock;
  v1::Table steady_;
  v1::Table waits_;
  v1::Table functions_;
};

}  // namespace fabscope
