/*!
# rusticl: the log of a build that succeeds lacks its warnings
[config]
name: warpsmith-03dc3b7530
# The tester adds a -cl-std of its own unless it sees those letters.
build_options: -Werror -DNO_ADDED=-cl-std
expect_build_fail: true
!*/

#pragma OPENCL EXTENSION all : enable
