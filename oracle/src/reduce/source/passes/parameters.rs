//! Removes a parameter that is not used, together with its argument in each call or in the launch.

use itertools::Itertools;
use warpsmith_gen::Case;
use warpsmith_gen::syntax::{Kind, Node, Tree};

use super::super::edit::Edit;
use super::super::names::{Uses, calls, declared, is_binding, is_entry, parameters, with_comma};

pub fn unused(case: &Case) -> Vec<Edit> {
    let tree = Tree::of(case);
    let uses = Uses::of(&tree);
    let mut edits = bindings(case, &tree, &uses);
    for function in tree.root().children().filter(|node| node.kind() == Kind::Function) {
        let (list, Some(name)) = (parameters(function), declared(function).first().copied()) else {
            continue;
        };
        let is_launched = is_entry(function)
            && case.launch.args.len() == list.len()
            && case.launch.entry.as_ref().is_none_or(|entry| name.is(entry));
        for (at, parameter) in list.iter().enumerate().rev() {
            let rest = parameter.span().end..function.span().end;
            if declared(*parameter).iter().all(|name| uses.within(&name.text, rest.clone()).next().is_none())
            {
                let edit =
                    Edit { dropped_arg: is_launched.then_some(at), ..Edit::delete(with_comma(&list, at)) };
                let calls = calls(&tree, &name.text).filter(|(_, arguments)| arguments.len() == list.len());
                edits.push(calls.fold(edit, |edit, (_, arguments)| edit.and(with_comma(&arguments, at), "")));
            }
        }
    }
    edits
}

/// A shader's buffers are its args, in the order of set and binding.
fn bindings(case: &Case, tree: &Tree, uses: &Uses) -> Vec<Edit> {
    let blocks = tree.root().children().filter(|node| is_binding(*node));
    let blocks =
        blocks.sorted_by_key(|block| ["set", "binding"].map(|key| layout(*block, key))).collect_vec();
    let is_used = |block: Node| {
        uses.need(block) || block.subtree().any(|it| it.kind() == Kind::Member && uses.need(it))
    };
    let unused = blocks
        .iter()
        .enumerate()
        .filter(|(_, block)| blocks.len() == case.launch.args.len() && !is_used(**block));
    unused.map(|(at, block)| Edit { dropped_arg: Some(at), ..Edit::delete(block.span()) }).collect()
}

fn layout(block: Node, key: &str) -> u32 {
    let value = block.tokens().windows(3).find(|words| words[0].is(key) && words[1].is("="));
    value.and_then(|words| str::from_utf8(&words[2].text).ok()?.parse().ok()).unwrap_or(0)
}
