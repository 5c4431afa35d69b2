//! The tests that need real drivers or the binary. They share one executable, since each costs a link.

mod support;
mod vulkan;
mod workers;
