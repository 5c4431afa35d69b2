//! A Vulkan call that failed.

use std::fmt;

use ash::prelude::VkResult;
use ash::vk;

#[derive(Clone, Copy, Debug)]
pub(super) struct Failure {
    pub call: &'static str,
    pub result: vk::Result,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: VK_{:?}", self.call, self.result)
    }
}

pub(super) trait Named<T> {
    fn named(self, call: &'static str) -> Result<T, Failure>;
}

impl<T> Named<T> for VkResult<T> {
    fn named(self, call: &'static str) -> Result<T, Failure> {
        self.map_err(|result| Failure { call, result })
    }
}
