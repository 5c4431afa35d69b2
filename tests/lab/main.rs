//! The tests that need real drivers or the binary. They share one executable, since each costs a link.

mod repros;
mod support;
mod vulkan;
mod workers;
