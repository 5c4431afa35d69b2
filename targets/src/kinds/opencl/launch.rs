//! Runs a kernel once, and reads its buffers back.

use std::ptr;

use opencl3::error_codes::{
    CL_INVALID_ARG_SIZE, CL_INVALID_ARG_VALUE, CL_INVALID_BUFFER_SIZE, CL_INVALID_MEM_OBJECT,
    CL_INVALID_WORK_GROUP_SIZE, CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_HOST_MEMORY, CL_OUT_OF_RESOURCES,
    ClError,
};
use opencl3::event::{CL_COMPLETE, Event, create_user_event, set_user_event_status};
use opencl3::kernel::{Kernel, set_kernel_arg};
use opencl3::memory::{Buffer, CL_MEM_COPY_HOST_PTR, CL_MEM_READ_WRITE, ClMem, Image};
use opencl3::types::CL_BLOCKING;
use warpsmith_gen::case::Arg;

use super::fit::{is_ragged, misfit, unsupported};
use super::printed::Capture;
use super::{Session, Stop, failed, image};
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
    let bound = (0..).zip(launch.parameters()).map(|(index, arg)| bind(session, kernel, index, arg, stage));
    let buffers = bound.collect::<Result<Vec<_>, _>>()?;
    let uncaught = |error| unsupported(format!("what it prints cannot be caught: {error}"));
    let capture = launch.prints().then(Capture::start).transpose().map_err(uncaught)?;
    let [global, local, offset] = [&launch.global, &launch.local, launch.global_offset()]
        .map(|sizes| sizes.iter().map(|&size| size as usize).collect::<Vec<_>>());
    let (dimensions, local) =
        (global.len() as u32, if local.is_empty() { ptr::null() } else { local.as_ptr() });
    // SAFETY: every argument is set, and `fit::check` has shown that the lists hold `dimensions`
    // sizes. Whatever the kernel then does, it does to this worker alone.
    let enqueued = unsafe {
        session.queue.enqueue_nd_range_kernel(
            kernel.get(),
            dimensions,
            if offset.is_empty() { ptr::null() } else { offset.as_ptr() },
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
    let after = |(at, arg): (usize, &Arg)| match (buffers.get(at), arg, arg.image(), &capture) {
        (Some(Memory::Buffer(buffer)), Arg::Buffer(before), ..) => read(session, buffer, before.bytes.len()),
        (Some(Memory::Image(texels)), _, Some(shape), _) => image::read(session, texels, shape),
        (_, Arg::Printed(room), _, Some(capture)) => capture.text(room.bytes.len()).map_err(uncaught),
        _ => Ok(Vec::new()),
    };
    launch.args.iter().enumerate().map(after).collect()
}

/// What an arg has on the device.
enum Memory {
    None,
    Buffer(Buffer<u8>),
    Image(Image),
}

fn bind(session: &Session, kernel: &Kernel, index: u32, arg: &Arg, stage: Stage) -> Result<Memory, Stop> {
    let memory = match (arg.buffer(), arg.image()) {
        (Some(texels), Some(shape)) => Memory::Image(image::upload(session, shape, &texels.bytes, stage)?),
        (Some(buffer), None) => Memory::Buffer(upload(session, &buffer.bytes, stage)?),
        (None, _) => Memory::None,
    };
    let handle = match &memory {
        Memory::None => ptr::null_mut(),
        Memory::Buffer(buffer) => buffer.get(),
        Memory::Image(image) => image.get(),
    };
    let (size, value) = match arg {
        Arg::Value { bytes, .. } => (bytes.len(), bytes.as_ptr().cast()),
        Arg::Local { ty, len } => (ty.size() * len, ptr::null()),
        _ => (size_of_val(&handle), ptr::from_ref(&handle).cast()),
    };
    // SAFETY: `value` is null, or points to `size` bytes that outlive the call, which copies them.
    match unsafe { set_kernel_arg(kernel.get(), index, size, value) } {
        Ok(()) => Ok(memory),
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

fn read(session: &Session, buffer: &Buffer<u8>, length: usize) -> Result<Vec<u8>, Stop> {
    let mut after = vec![0; length];
    // SAFETY: the read blocks, and `after` is as long as the buffer.
    let read = unsafe { session.queue.enqueue_read_buffer(buffer, CL_BLOCKING, 0, &mut after, &[]) };
    read.map_err(failed(Stage::Run, "clEnqueueReadBuffer"))?;
    Ok(after)
}
