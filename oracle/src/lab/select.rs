//! Picks targets by the prefixes of their ids. A prefix written `!prefix` leaves targets out.

use std::collections::BTreeSet;

use itertools::Itertools;

use crate::{Api, Error, Form, TargetId};

/// A target, and each way in which it can be a step.
pub type Choice<'a> = (&'a TargetId, Vec<Api>);

pub fn is_named(id: &TargetId, prefixes: &[String]) -> bool {
    let mut wanted = prefixes.iter().filter(|prefix| !prefix.starts_with('!')).peekable();
    !is_left_out(id, prefixes) && (wanted.peek().is_none() || wanted.any(|it| id.as_str().starts_with(it)))
}

fn is_left_out(id: &TargetId, prefixes: &[String]) -> bool {
    prefixes
        .iter()
        .filter_map(|prefix| prefix.strip_prefix('!'))
        .any(|prefix| id.as_str().starts_with(prefix))
}

/// A target that takes no source is no use alone. If nothing that is named makes what it takes, all that
/// do are kept: a Vulkan driver keeps every front end.
pub fn by_prefix(targets: &[Choice], prefixes: &[String]) -> Result<BTreeSet<TargetId>, Error> {
    let is_known = |prefix: &&String| {
        prefix.starts_with('!') || targets.iter().any(|(id, _)| id.as_str().starts_with(prefix.as_str()))
    };
    if let Some(prefix) = prefixes.iter().find(|prefix| !is_known(prefix)) {
        let known = targets.iter().map(|(id, _)| *id);
        return Err(if targets.is_empty() { Error::NoDriver } else { unknown(prefix, known) });
    }
    let allowed = targets.iter().filter(|(id, _)| !is_left_out(id, prefixes));
    let (mut kept, mut rest): (Vec<_>, Vec<_>) = allowed.partition(|(id, _)| is_named(id, prefixes));
    let makes = |(_, apis): &Choice, form: Form| apis[0].gives() == Some(form) && apis[0].takes() != form;
    loop {
        let unfed = kept.iter().map(|(_, apis)| apis).filter(|apis| {
            !apis.iter().any(|api| api.takes().is_source() || kept.iter().any(|it| makes(it, api.takes())))
        });
        let wanted = unfed.flatten().map(|api| api.takes()).collect_vec();
        let feeders = rest.extract_if(.., |it| wanted.iter().any(|&form| makes(it, form))).collect_vec();
        if feeders.is_empty() {
            return Ok(kept.into_iter().map(|(id, _)| (*id).clone()).collect());
        }
        kept.extend(feeders);
    }
}

pub fn unknown<'a>(prefix: &str, known: impl IntoIterator<Item = &'a TargetId>) -> Error {
    Error::UnknownTarget { prefix: prefix.into(), known: known.into_iter().join(", ") }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(prefixes: &str) -> String {
        let all = "f:glsl g:glsl o:spirv-to-spirv d:vulkan p:opencl n:cuda-to-ptx a:ptx-to-cubin c:cubin";
        let rows = all.split(' ').filter_map(|row| row.split_once(':'));
        let rows =
            rows.map(|(id, api)| (TargetId::new(id), Api::try_from(api.to_owned()).unwrap())).collect_vec();
        let choices = rows.iter().map(|(id, api)| (id, vec![*api])).collect_vec();
        by_prefix(&choices, &prefixes.split(' ').map(String::from).collect_vec()).unwrap().iter().join("")
    }

    #[test]
    fn a_target_keeps_what_feeds_it_unless_that_is_named_or_left_out() {
        for (prefixes, kept) in [
            ("p", "p"),
            ("d", "dfg"),
            ("d f", "df"),
            ("d o", "dfgo"),
            ("d !g", "df"),
            ("c", "acn"),
            ("!p !z", "acdfgno"),
        ] {
            assert_eq!(chosen(prefixes), kept, "{prefixes}");
        }
    }
}
