//! Makes the launch smaller: no launch at all, fewer work-items, shorter buffers.

use warpsmith_gen::case::Arg;
use warpsmith_gen::{Case, Launch};

use super::super::edit::Edit;

/// The same build, with nothing to run.
pub fn build_only(launch: &Launch) -> Launch {
    let (entry, global, local, groups, args, push_constants) = Default::default();
    Launch { entry, global, local, groups, args, push_constants, ..launch.clone() }
}

pub fn none(case: &Case) -> Vec<Edit> {
    vec![Edit::launch(build_only(&case.launch))]
}

pub fn smaller(case: &Case) -> Vec<Edit> {
    let launch = &case.launch;
    let buffers = (0..launch.args.len()).flat_map(|at| shorter_buffer(launch, at));
    let constants = launch.spec_constants.keys().map(|id| {
        let mut fewer = launch.clone();
        fewer.spec_constants.remove(id);
        fewer
    });
    fewer_items(launch).into_iter().chain(buffers).chain(constants).map(Edit::launch).collect()
}

fn fewer_items(launch: &Launch) -> Vec<Launch> {
    let ones = |sizes: &[u32]| vec![1; sizes.len()];
    let halved = |sizes: &[u32]| sizes.iter().map(|size| size.div_ceil(2)).collect();
    let Launch { global, local, groups, .. } = launch;
    let one_group = if local.is_empty() { global } else { local };
    let shapes = [
        (ones(global), ones(local), ones(groups)),
        (one_group.clone(), local.clone(), ones(groups)),
        (halved(global), local.clone(), halved(groups)),
        (halved(global), halved(local), groups.clone()),
    ];
    shapes
        .into_iter()
        .map(|(global, local, groups)| Launch { global, local, groups, ..launch.clone() })
        .collect()
}

/// To one element, to one for each work-item, and to half.
fn shorter_buffer(launch: &Launch, at: usize) -> Vec<Launch> {
    let Some(buffer) = launch.args[at].buffer() else { return Vec::new() };
    let len = buffer.bytes.len() / buffer.ty.size();
    let items = launch.global.iter().fold(1, |items: usize, &size| items.saturating_mul(size as usize));
    let shorten = |len: usize| {
        let mut shorter = launch.clone();
        if let Arg::Buffer(buffer) = &mut shorter.args[at] {
            buffer.bytes.truncate(len * buffer.ty.size());
            buffer.expect.truncate(len * buffer.ty.scalars());
        }
        shorter
    };
    [1, items, len / 2].into_iter().filter(|shorter| (1..len).contains(shorter)).map(shorten).collect()
}
