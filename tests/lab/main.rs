//! The tests that need real drivers or the binary. They share one executable, since each costs a link.

mod browser;
mod campaign;
mod campaign_repros;
mod check;
mod drivers;
mod explain;
mod fleet;
mod generated;
mod import;
mod known_cases;
mod mutants;
mod no_false_alarms;
mod old_campaign;
mod opencl;
mod page;
mod plant_benchmark;
mod planted;
mod reduce;
mod replay;
mod repros;
mod speed;
mod spirv_faults;
mod steps;
mod support;
mod vulkan;
mod workers;
