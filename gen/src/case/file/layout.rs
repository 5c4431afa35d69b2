//! Lays JSON out for reading: what fits on a line stays on one, and long lists of numbers wrap.

use itertools::Itertools;
use serde_json::Value;

const WIDTH: usize = 100;

pub fn document(value: &Value) -> String {
    block(value, 0) + "\n"
}

fn inline(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", items.iter().map(inline).join(", ")),
        Value::Object(keys) => {
            format!(
                "{{{}}}",
                keys.iter().map(|(key, value)| format!("{key:?}: {}", inline(value))).join(", ")
            )
        }
        _ => value.to_string(),
    }
}

fn block(value: &Value, indent: usize) -> String {
    let inner = indent + 2;
    let (open, lines, close): (_, Vec<_>, _) = match value {
        Value::Object(keys) => {
            ('{', keys.iter().map(|(key, value)| format!("{key:?}: {}", block(value, inner))).collect(), '}')
        }
        Value::Array(items) if items.iter().any(Value::is_object) => {
            ('[', items.iter().map(|item| block(item, inner)).collect(), ']')
        }
        Value::Array(items) => ('[', wrap(items, WIDTH.saturating_sub(inner)), ']'),
        _ => return inline(value),
    };
    let width: usize = lines.iter().map(|line| line.len() + 2).sum();
    let lists_objects = value.get(0).is_some_and(Value::is_object);
    if indent > 0 && !lists_objects && indent + width <= WIDTH {
        return inline(value);
    }
    let lines = lines.iter().map(|line| format!("{:inner$}{line}", "")).join(",\n");
    format!("{open}\n{lines}\n{:indent$}{close}", "")
}

fn wrap(items: &[Value], width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for item in items.iter().map(inline) {
        match lines.last_mut() {
            Some(line) if line.len() + item.len() + 3 <= width => line.extend([", ", &item]),
            _ => lines.push(item),
        }
    }
    lines
}
