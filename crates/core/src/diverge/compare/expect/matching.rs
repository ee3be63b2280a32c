//! Whether a call is one that an entry describes.

use std::borrow::Cow;

use serde_json::Value;

use super::{Call, Order};
use crate::diverge::compare::session::achieved;
use crate::diverge::facts::{Act, Action};
use crate::text::{excerpt, mask};

impl Call {
    pub fn min(&self) -> usize {
        self.min.unwrap_or(usize::from(self.max != Some(0)))
    }

    /// The tool and the verb are right, whatever the arguments.
    pub fn is_about(&self, act: &Act<'_>) -> bool {
        self.tool.as_ref().is_none_or(|tool| tool.matches(&act.call.name) || tool.matches(act.call.short_name()))
            && self.does.is_none_or(|verb| act.does(verb))
    }

    pub fn matches(&self, act: &Act<'_>, lists: Order) -> bool {
        self.is_about(act) && self.unmet(act, lists).next().is_none()
    }

    pub fn succeeded(&self, act: &Act<'_>) -> bool {
        self.does.map_or_else(|| act.succeeded(), |verb| achieved(act, verb))
    }

    pub fn conditions(&self) -> usize {
        self.input.len() + self.glob.len() + self.regex.len() + usize::from(self.target.is_some())
    }

    /// The conditions that the call does not meet: an argument's name, or `None` for the target.
    pub fn unmet<'c>(&'c self, act: &'c Act<'_>, lists: Order) -> impl Iterator<Item = Option<&'c str>> {
        let (arguments, lists) = (act.arguments(), self.list_order.unwrap_or(lists));
        let passes =
            move |path: &str, test: &dyn Fn(&str) -> bool| argument(arguments, path).is_some_and(|it| test(&text(it)));
        let values = self.input.iter().filter(move |(key, wanted)| !fits(wanted, &arguments[key], lists));
        let globs = self.glob.iter().filter(move |(path, glob)| !passes(path, &|text| glob.matches(text)));
        let regexes = self.regex.iter().filter(move |(path, regex)| !passes(path, &|text| regex.0.is_match(text)));
        let names = values.map(|it| it.0).chain(globs.map(|it| it.0)).chain(regexes.map(|it| it.0));
        let target = self.target.iter().filter(move |_| !self.targets(act).any(|target| self.covers(target)));
        names.map(|name| Some(name.as_str())).chain(target.map(|_| None))
    }

    fn targets<'a>(&self, act: &'a Act<'_>) -> impl Iterator<Item = &'a str> + use<'a> {
        let does = self.does;
        let actions = act.actions().iter().filter(move |action: &&Action| does.is_none_or(|verb| action.verb == verb));
        actions.flat_map(|action| &action.targets).map(String::as_str)
    }

    /// `target` meets the entry's glob, whole or from one of its folders on.
    pub fn covers(&self, target: &str) -> bool {
        let mut tails = std::iter::successors(Some(target), |path| Some(path.split_once(['/', '\\'])?.1));
        self.target.as_ref().is_none_or(|glob| tails.any(|tail| glob.matches(tail)))
    }

    /// The entry in a few words, for a message.
    pub fn describe(&self) -> String {
        let subject = self.tool.iter().map(|tool| tool.text().to_owned()).chain(self.does.map(|verb| verb.to_string()));
        let names = self.input.keys().chain(self.glob.keys()).chain(self.regex.keys()).map(|name| Some(name.as_str()));
        let conditions = self.target.iter().map(|_| None).chain(names).map(|name| self.wanted(name));
        format!("`{}`", excerpt(&mask(&subject.chain(conditions).collect::<Vec<_>>().join(" ")), 120))
    }

    fn wanted(&self, name: Option<&str>) -> String {
        let Some(name) = name else {
            return self.target.as_ref().map(|glob| glob.text().to_owned()).unwrap_or_default();
        };
        let value = self.input.get(name).map(|value| format!("{name}={}", undated(value)));
        let glob = || self.glob.get(name).map(|glob| format!("{name}={}", glob.text()));
        value.or_else(glob).or_else(|| Some(format!("{name}=/{}/", self.regex.get(name)?.0))).unwrap_or_default()
    }

    /// What the call has, and what it should have, where the two differ.
    pub fn contrast(&self, act: &Act<'_>, lists: Order) -> [String; 2] {
        let given = |name: Option<&str>| match name {
            Some(name) => {
                argument(act.arguments(), name).map_or(format!("no {name}"), |value| format!("{name}={value}"))
            }
            None => self.targets(act).collect::<Vec<_>>().join(" "),
        };
        let list = |show: &dyn Fn(Option<&str>) -> String| {
            self.unmet(act, lists).take(3).map(|name| excerpt(&mask(&show(name)), 100)).collect::<Vec<_>>().join(", ")
        };
        [list(&given), list(&|name| self.wanted(name))]
    }
}

fn argument<'v>(arguments: &'v Value, path: &str) -> Option<&'v Value> {
    arguments.get(path).or_else(|| arguments.pointer(&format!("/{}", path.replace('.', "/"))))
}

fn text(value: &Value) -> Cow<'_, str> {
    value.as_str().map_or_else(|| value.to_string().into(), Into::into)
}

/// The toml crate hands over an unquoted date as an object with one private key.
fn undated(value: &Value) -> &Value {
    value.get("$__toml_private_datetime").unwrap_or(value)
}

/// `whole` has all that `part` has, and its objects may have more keys.
pub(in crate::diverge::compare) fn is_part_of(part: &Value, whole: &Value) -> bool {
    fits(part, whole, Order::Any)
}

fn fits(wanted: &Value, given: &Value, lists: Order) -> bool {
    match (undated(wanted), given) {
        (Value::Object(wanted), Value::Object(_)) => wanted.iter().all(|(key, value)| fits(value, &given[key], lists)),
        (Value::Array(wanted), Value::Array(given)) if wanted.len() == given.len() => {
            wanted.iter().zip(given).all(|(wanted, given)| fits(wanted, given, lists))
                || lists == Order::Any && fit_in_any_order(wanted, given)
        }
        (Value::Number(wanted), Value::Number(given)) if wanted.is_f64() || given.is_f64() => {
            wanted.as_f64() == given.as_f64()
        }
        (wanted, given) => wanted == given,
    }
}

/// A bipartite matching, since an object that leaves keys free may fit several items.
fn fit_in_any_order(wanted: &[Value], given: &[Value]) -> bool {
    fn seat(item: usize, fitting: &[Vec<usize>], holders: &mut [Option<usize>], tried: &mut [bool]) -> bool {
        let free = fitting[item].iter().copied().find(|&place| holders[place].is_none());
        let place = free.or_else(|| {
            fitting[item].iter().copied().find(|&place| {
                !std::mem::replace(&mut tried[place], true)
                    && holders[place].is_some_and(|holder| seat(holder, fitting, holders, tried))
            })
        });
        place.inspect(|&place| holders[place] = Some(item)).is_some()
    }
    let places = |item| (0..given.len()).filter(|&place| fits(item, &given[place], Order::Any)).collect();
    let (fitting, mut holders): (Vec<Vec<usize>>, _) = (wanted.iter().map(places).collect(), vec![None; given.len()]);
    (0..wanted.len()).all(|item| seat(item, &fitting, &mut holders, &mut vec![false; given.len()]))
}
