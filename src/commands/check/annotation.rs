//! A report as CI services take it: each objection, at a line of the user's where there is one.

use std::path::Path;

use itertools::Itertools;
use warpsmith_oracle::Verdict;
use warpsmith_oracle::check::{Objection, Report};
use warpsmith_oracle::diagnostic::Severity;

use super::text;

pub struct Tested {
    pub name: String,
    pub file: String,
    pub annotations: Vec<Annotation>,
    pub is_unchecked: bool,
}

pub struct Annotation {
    /// Otherwise `--fail-on` lets it pass.
    pub fails: bool,
    pub rule: String,
    pub path: String,
    pub line: Option<u32>,
    pub message: String,
    pub fix: Option<&'static str>,
}

impl Tested {
    pub fn unchecked(path: &Path, trouble: &str) -> Tested {
        let file = path.display().to_string();
        let (rule, path, message) = ("not-checked".into(), file.clone(), trouble.into());
        let annotations = vec![Annotation { fails: true, rule, path, line: None, message, fix: None }];
        Tested { name: file.clone(), file, annotations, is_unchecked: true }
    }

    /// What several targets say of one place under one rule is one annotation.
    pub fn of(report: &Report, fails: &dyn Fn(Verdict) -> bool) -> Tested {
        let mut annotations: Vec<Annotation> = Vec::new();
        for new in
            report.objections.iter().map(|it| Annotation { fails: fails(it.verdict), ..annotate(report, it) })
        {
            let same = |old: &&mut Annotation| {
                (&old.rule, &old.path, old.line, old.fails) == (&new.rule, &new.path, new.line, new.fails)
            };
            match annotations.iter_mut().find(same) {
                Some(old) => old.message += &format!("\n{}", new.message),
                None => annotations.push(new),
            }
        }
        Tested { name: report.name(), file: report.file.clone(), annotations, is_unchecked: false }
    }
}

impl Annotation {
    pub fn text(&self) -> String {
        [self.message.as_str()].into_iter().chain(self.fix).join("\n")
    }
}

fn annotate(report: &Report, objection: &Objection) -> Annotation {
    let row = report.results.iter().find(|row| objection.target.as_deref() == Some(row.target.as_str()));
    let error =
        row.iter().flat_map(|row| &row.diagnostics).find(|it| it.diagnostic.severity == Severity::Error);
    let variant = report.variants.iter().flat_map(|it| &it.differences).find(|found| {
        objection.rule.as_deref() == Some(Objection::VARIANT)
            && row.is_none_or(|row| found.culprits.contains(&row.target))
    });
    let (place, detail, fix) = if let Some(found) = variant {
        let place = found.changes.iter().find_map(|change| Some((change.path.clone()?, change.line)));
        (place, text::describe(found).into_iter().chain(report.notes.clone()).join("\n"), None)
    } else if let Some(error) = error {
        (
            error.path.clone().map(|path| (path, error.diagnostic.line)),
            error.diagnostic.message.clone(),
            error.fix,
        )
    } else {
        let fault = report.undefined.first().filter(|_| objection.verdict == Verdict::Undefined);
        let mut said = row.iter().flat_map(|row| &row.detail).chain(&report.doubt).chain(&report.notes);
        (fault.map(|fault| (fault.path.clone(), fault.line)), said.join("\n"), None)
    };
    let (path, line) = place.unwrap_or((report.file.clone(), None));
    let rule = objection.rule.clone().unwrap_or(objection.verdict.to_string());
    let message = format!("{}: {objection}: {detail}", report.name()).trim_end_matches([':', ' ']).into();
    Annotation { fails: true, rule, path, line, message, fix }
}
