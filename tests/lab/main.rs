//! The tests that need real drivers or the binary. They share one executable, since each costs a link.

mod repros;
mod drivers;
mod opencl;
mod support;
mod vulkan;
mod workers;
