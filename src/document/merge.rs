//! Brings a scene file's text up to date, and touches only what has changed. So all else keeps its spelling and its
//! comments, and a new file leaves out what has its default.

use super::{Actor, bones::Offset};
use crate::style::toml_file::{forget_position, replace};
use serde::Serialize;
use toml_edit::{ArrayOfTables, InlineTable, Item, Table, TableLike, Value, ser};

/// All of a struct's fields, as values.
pub fn spelled(data: &impl Serialize) -> Result<InlineTable, ser::Error> {
    /// All but times are held in 32 bits, and need no more digits than those have.
    fn shorten(value: &mut Value) {
        match value {
            Value::Float(number) => *value = (*number.value() as f32).to_string().parse().unwrap_or(f64::NAN).into(),
            Value::Array(list) => list.iter_mut().for_each(shorten),
            Value::InlineTable(table) => {
                table.iter_mut().filter(|(key, _)| key != "time").for_each(|(_, value)| shorten(value))
            }
            _ => {}
        }
    }
    let mut value = data.serialize(ser::ValueSerializer::new())?;
    shorten(&mut value);
    Ok(if let Value::InlineTable(table) = value { table } else { InlineTable::new() })
}

/// Makes `root`, which says `old`, say `new`.
pub fn update(root: &mut Table, old: &InlineTable, new: &InlineTable) {
    merge(root, "", old, new);
}

/// `name` is that of `target`.
fn merge(target: &mut dyn TableLike, name: &str, old: &InlineTable, new: &InlineTable) {
    old.iter().filter(|(key, _)| !new.contains_key(key)).for_each(|(key, _)| _ = target.remove(key));
    for (key, value) in
        new.iter().filter(|(key, value)| old.get(key).is_none_or(|old| old.to_string() != value.to_string()))
    {
        match (name, key, value) {
            ("", "actors", Value::Array(new)) | ("camera", "keys", Value::Array(new)) => {
                let old = old.get(key).and_then(Value::as_array).into_iter().flatten();
                let present = target.get_mut(key).and_then(|item| std::mem::take(item).into_array_of_tables().ok());
                let present = present.into_iter().flatten().zip(old.filter_map(Value::as_inline_table)).collect();
                let merged = merge_list(key, present, new.iter().filter_map(Value::as_inline_table).collect());
                target.insert(key, Item::ArrayOfTables(merged));
            }
            (_, _, Value::InlineTable(new)) => {
                let is_there = target.get(key).is_some_and(Item::is_table_like);
                if !is_there {
                    let has_header = name.is_empty() || name != "bones" && ["bones", "ramp"].contains(&key);
                    target.insert(key, if has_header { toml_edit::table() } else { InlineTable::new().into() });
                }
                let plain =
                    if name == "bones" { spelled(&Offset::default()).unwrap_or_default() } else { InlineTable::new() };
                let old = old.get(key).and_then(Value::as_inline_table).unwrap_or(&plain);
                let Some(item) = target.get_mut(key) else { continue };
                // A bone can have any name, and has no rules of its own.
                let inner = if name == "bones" { "bone" } else { key };
                item.as_table_like_mut().into_iter().for_each(|table| merge(table, inner, old, new));
                item.as_inline_table_mut().into_iter().filter(|_| !is_there).for_each(InlineTable::fmt);
            }
            (_, "set" | "stops", Value::Array(list)) if list.len() > 1 => {
                let mut list = list.clone();
                list.iter_mut().for_each(|entry| entry.decor_mut().set_prefix("\n    "));
                list.set_trailing_comma(true);
                list.set_trailing("\n");
                replace(target, key, list.into());
            }
            _ => replace(target, key, value.clone()),
        }
    }
}

/// Each of `new` is written into the most alike of the tables that are `present`, so that comments stay with their actors.
fn merge_list(name: &str, present: Vec<(Table, &InlineTable)>, new: Vec<&InlineTable>) -> ArrayOfTables {
    let fields = |table: &InlineTable| Vec::from_iter(table.iter().map(|(key, value)| format!("{key}={value}")));
    // Its folder changes when the file is saved elsewhere.
    let model = |table: &InlineTable| Some(table.get("model")?.as_str()?.rsplit('/').next()?.to_owned());
    let olds = Vec::from_iter(present.iter().map(|(_, old)| (model(old), fields(old))));
    let mut pairs = Vec::new();
    for (index, (its_model, its_fields)) in new.iter().map(|new| (model(new), fields(new))).enumerate() {
        let differences = |old: &[String]| {
            let only_in = |a: &[String], b: &[String]| a.iter().filter(|field| !b.contains(field)).count();
            only_in(old, &its_fields) + only_in(&its_fields, old)
        };
        let alike = olds.iter().enumerate().filter(|(_, old)| old.0 == its_model);
        pairs.extend(alike.map(|(other, old)| (differences(&old.1), index, other)));
    }
    pairs.sort_unstable();
    let (mut present, mut found) = (Vec::from_iter(present.into_iter().map(Some)), vec![None; new.len()]);
    for (_, index, other) in pairs {
        if found[index].is_none() {
            found[index] = present[other].take().map(|(table, old)| (other, table, old));
        }
    }
    let is_in_order = found.iter().flatten().is_sorted_by_key(|(other, ..)| other);
    let plain = if name == "actors" {
        spelled(&Actor::default()).unwrap_or_default()
    } else {
        InlineTable::from_iter([("roll", 0.0)])
    };
    let merged = found.into_iter().zip(new).filter_map(|(found, new)| {
        let (mut table, old) = found.map_or((Table::new(), &plain), |(_, table, old)| (table, old));
        merge(&mut table, name, old, new);
        let mut item = Item::Table(table);
        if !is_in_order {
            forget_position(&mut item);
        }
        item.into_table().ok()
    });
    merged.collect()
}
