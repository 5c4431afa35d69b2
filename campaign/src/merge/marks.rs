//! Joins the parts' marks, and loses no note.

use std::collections::BTreeMap;

use warpsmith_oracle::FindingId;

use super::Part;
use crate::Error;
use crate::mark::{Mark, Marked};

/// Where parts disagree, the first one's mark stands, and the note says what the others had.
pub(super) fn joined(parts: &[Part]) -> Result<BTreeMap<FindingId, Marked>, Error> {
    let mut joined: BTreeMap<FindingId, Marked> = BTreeMap::new();
    for part in parts {
        for (id, Marked { mark, note }) in part.store.marks()? {
            let id = part.merged_id(&id);
            let original = part.ids.iter().find(|(was, _)| note.as_deref() == Some(was.as_str()));
            let note = original.map(|(_, now)| now.to_string()).or(note);
            if mark == Mark::Duplicate && note.as_deref() == Some(id.as_str()) {
                continue;
            }
            let first = joined.entry(id).or_insert(Marked { mark, note: None });
            let remark = match (mark == first.mark, note) {
                (true, None) => continue,
                (true, Some(note)) => note,
                (false, None) => format!("also marked {mark}"),
                (false, Some(note)) => format!("also marked {mark}: {note}"),
            };
            match &mut first.note {
                None => first.note = Some(remark),
                Some(note) if note.split("; ").any(|said| said == remark) || *note == remark => {}
                Some(note) => note.extend(["; ", &remark]),
            }
        }
    }
    Ok(joined)
}
