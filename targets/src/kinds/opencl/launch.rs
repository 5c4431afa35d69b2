//! Runs a kernel once, and reads its buffers back.

use std::ptr;

use opencl3::error_codes::{
    CL_INVALID_ARG_SIZE, CL_INVALID_ARG_VALUE, CL_INVALID_BUFFER_SIZE, CL_INVALID_MEM_OBJECT,
    CL_INVALID_WORK_GROUP_SIZE, CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_HOST_MEMORY, CL_OUT_OF_RESOURCES,
    ClError,
};
use opencl3::event::{CL_COMPLETE, Event, create_user_event, set_user_event_status};
use opencl3::kernel::{Kernel, set_kernel_arg};
use opencl3::memory::{Buffer, CL_MEM_COPY_HOST_PTR, CL_MEM_READ_WRITE, ClMem};
use opencl3::types::CL_BLOCKING;
use warpsmith_gen::case::Arg;

use super::fit::{is_ragged, misfit, unsupported};
use super::{Session, Stop, failed};
use crate::Stage;
use crate::target::Job;

/// The bytes of each arg afterwards.
pub fn run(
    session: &Session,
    kernel: &Kernel,
    job: &Job,
    enter: &mut dyn FnMut(Stage),
) -> Result<Vec<Vec<u8>>, Stop> {
    let launch = &job.case.launch;
    // A driver may compile as the kernel is enqueued. On a GPU an event holds the kernel back until
    // then, so that a slow or failing compile takes no turn and is not mistaken for a lost device.
    let gate = job.in_turn.then(|| create_user_event(session.context.get()).map(Event::new)).transpose();
    let gate = gate.map_err(failed(Stage::Link, "clCreateUserEvent"))?;
    let stage = if gate.is_some() { Stage::Link } else { Stage::Run };
    enter(stage);
    let bound = (0..).zip(&launch.args).map(|(index, arg)| bind(session, kernel, index, arg, stage));
    let buffers = bound.collect::<Result<Vec<_>, _>>()?;
    let [global, local] = [&launch.global, &launch.local]
        .map(|sizes| sizes.iter().map(|&size| size as usize).collect::<Vec<_>>());
    let (dimensions, local) =
        (global.len() as u32, if local.is_empty() { ptr::null() } else { local.as_ptr() });
    // SAFETY: every argument is set, and `fit::check` has shown that both lists hold `dimensions`
    // sizes. Whatever the kernel then does, it does to this worker alone.
    let enqueued = unsafe {
        session.queue.enqueue_nd_range_kernel(
            kernel.get(),
            dimensions,
            ptr::null(),
            global.as_ptr(),
            local,
            gate.as_ref().map(Event::get).as_slice(),
        )
    };
    let event = enqueued.map_err(|error| match error.0 {
        CL_INVALID_WORK_GROUP_SIZE if is_ragged(launch) => unsupported("it lacks non-uniform work-groups"),
        CL_MEM_OBJECT_ALLOCATION_FAILURE => unsupported("it lacks the memory for these buffers"),
        // A lawful answer to a launch that needs too many registers, or too much constant memory.
        CL_OUT_OF_RESOURCES | CL_OUT_OF_HOST_MEMORY => {
            unsupported(format!("it lacks the resources for this launch ({error})"))
        }
        _ => failed(stage, "clEnqueueNDRangeKernel")(error),
    })?;
    if let Some(gate) = &gate {
        enter(Stage::Run);
        set_user_event_status(gate.get(), CL_COMPLETE).map_err(failed(Stage::Run, "clSetUserEventStatus"))?;
    }
    session.queue.finish().map_err(failed(Stage::Run, "clFinish"))?;
    event.wait().map_err(failed(Stage::Run, "clWaitForEvents"))?;
    launch.args.iter().zip(&buffers).map(|(arg, buffer)| read(session, arg, buffer.as_ref())).collect()
}

fn bind(
    session: &Session,
    kernel: &Kernel,
    index: u32,
    arg: &Arg,
    stage: Stage,
) -> Result<Option<Buffer<u8>>, Stop> {
    let buffer = arg.buffer().map(|buffer| upload(session, &buffer.bytes, stage)).transpose()?;
    let handle = buffer.as_ref().map_or(ptr::null_mut(), ClMem::get);
    let (size, value) = match arg {
        Arg::Buffer(_) => (size_of_val(&handle), ptr::from_ref(&handle).cast()),
        Arg::Value { bytes, .. } => (bytes.len(), bytes.as_ptr().cast()),
        Arg::Local { ty, len } => (ty.size() * len, ptr::null()),
    };
    // SAFETY: `value` is null, or points to `size` bytes that outlive the call, which copies them.
    match unsafe { set_kernel_arg(kernel.get(), index, size, value) } {
        Ok(()) => Ok(buffer),
        Err(code @ (CL_INVALID_ARG_SIZE | CL_INVALID_ARG_VALUE | CL_INVALID_MEM_OBJECT)) => {
            let problem = format!("the parameter does not take these {size} bytes ({})", ClError(code));
            Err(misfit(format!("args[{index}]"), problem))
        }
        Err(code) => Err(failed(stage, "clSetKernelArg")(code)),
    }
}

fn upload(session: &Session, bytes: &[u8], stage: Stage) -> Result<Buffer<u8>, Stop> {
    let flags = CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR;
    // SAFETY: with `CL_MEM_COPY_HOST_PTR` the driver only reads the bytes, and only during the call.
    let created =
        unsafe { Buffer::create(&session.context, flags, bytes.len(), bytes.as_ptr().cast_mut().cast()) };
    created.map_err(|error| match error.0 {
        CL_INVALID_BUFFER_SIZE
        | CL_MEM_OBJECT_ALLOCATION_FAILURE
        | CL_OUT_OF_RESOURCES
        | CL_OUT_OF_HOST_MEMORY => unsupported(format!("it lacks buffers of {} bytes", bytes.len())),
        _ => failed(stage, "clCreateBuffer")(error),
    })
}

fn read(session: &Session, arg: &Arg, buffer: Option<&Buffer<u8>>) -> Result<Vec<u8>, Stop> {
    let (Some(before), Some(buffer)) = (arg.buffer(), buffer) else { return Ok(Vec::new()) };
    let mut after = vec![0; before.bytes.len()];
    // SAFETY: the read blocks, and `after` is as long as the buffer.
    let read = unsafe { session.queue.enqueue_read_buffer(buffer, CL_BLOCKING, 0, &mut after, &[]) };
    read.map_err(failed(Stage::Run, "clEnqueueReadBuffer"))?;
    Ok(after)
}
