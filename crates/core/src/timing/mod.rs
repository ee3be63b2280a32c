//! Where a prompt's wall time went.

mod latency;
mod segments;
mod sweep;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

pub use latency::{Latencies, Percentiles};
pub use segments::Segment;

use crate::tree::{Event, PromptTree, Step};

/// What time can be spent on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    Model,
    Tool,
    Permission,
    /// A call that may have waited for a person; the sources do not say for how long.
    ToolOrPermission,
    /// A question or a plan that waited for its answer.
    UserWait,
    Hooks,
    Retry,
    Unattributed,
}

crate::text::display_as_serialized!(Part);

impl Part {
    pub const ALL: [Self; 8] = [
        Self::Model,
        Self::Tool,
        Self::Permission,
        Self::ToolOrPermission,
        Self::UserWait,
        Self::Hooks,
        Self::Retry,
        Self::Unattributed,
    ];

    /// The name in prose.
    pub fn label(self) -> &'static str {
        [
            "model",
            "tool",
            "permission wait",
            "tool or permission",
            "waiting for the user",
            "hooks",
            "retries",
            "unattributed",
        ][self as usize]
    }
}

/// Milliseconds for each [`Part`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Breakdown([u64; Part::ALL.len()]);

impl Breakdown {
    pub fn total(&self) -> u64 {
        self.0.iter().sum()
    }
}

impl std::ops::Index<Part> for Breakdown {
    type Output = u64;
    fn index(&self, part: Part) -> &u64 {
        &self.0[part as usize]
    }
}

impl std::ops::AddAssign for Breakdown {
    fn add_assign(&mut self, other: Self) {
        self.0.iter_mut().zip(other.0).for_each(|(sum, millis)| *sum += millis);
    }
}

impl Serialize for Breakdown {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        Part::ALL.into_iter().try_for_each(|part| map.serialize_entry(&part, &self[part]))?;
        map.end()
    }
}

/// A stretch of wall time, split so that the parts add up to it.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Split {
    /// `None` where times are missing or restamped.
    pub wall_ms: Option<u64>,
    pub breakdown_ms: Breakdown,
    /// How much of each part a source measured; the rest is inferred from the times of neighbouring records.
    pub measured_ms: Breakdown,
}

#[derive(Clone, Debug, Serialize)]
pub struct Durations {
    pub prompt_id: String,
    #[serde(flatten)]
    pub split: Split,
    /// Each subagent by its `n`. One in the background may outlast the prompt's own wall time.
    pub agents: Vec<AgentSplit>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct AgentSplit {
    pub n: u32,
    #[serde(flatten)]
    pub split: Split,
}

impl PromptTree {
    pub fn durations(&self) -> Durations {
        let segments = self.segments();
        let split = match (self.wall, self.reported.duration_ms) {
            (Some(wall), _) => sweep::split(wall, segments.iter()),
            (None, wall_ms) => {
                let mut split = Split { wall_ms, ..Split::default() };
                split.breakdown_ms.0[Part::Unattributed as usize] = wall_ms.unwrap_or(0);
                split
            }
        };
        let agent = |agent: &Event| {
            let after = self
                .events()
                .skip(agent.n as usize)
                .find(|event| event.depth <= agent.depth)
                .map_or(u32::MAX, |event| event.n);
            let own = |n| segments.partition_point(|segment| segment.n.is_some_and(|own| own < n));
            let split = agent.span().map(|span| sweep::split(span, segments[own(agent.n)..own(after)].iter()));
            AgentSplit { n: agent.n, split: split.unwrap_or_default() }
        };
        let agents = self.events().filter(|event| matches!(event.step, Step::Agent(_))).map(agent).collect();
        Durations { prompt_id: self.id.clone(), split, agents }
    }

    /// The events that the prompt had to wait for: each response, the slowest of its calls, and so on within a subagent.
    pub fn critical_path(&self) -> Vec<u32> {
        let mut path = Vec::new();
        let mut stack: Vec<&Event> = self.event(1).filter(|_| self.wall.is_some()).into_iter().collect();
        while let Some(event) = stack.pop() {
            path.push(event.n);
            let children = self
                .children(event)
                .into_iter()
                .filter(|child| child.span().is_some_and(|span| span.millis() > 0) || child.response().is_some());
            match &event.step {
                Step::Model(_) => stack.extend(children.max_by_key(|call| call.end)),
                // An agent that outlasts its call runs in the background.
                Step::Tool(_) => stack.extend(children.filter(|child| child.end <= event.end).rev()),
                _ => stack.extend(
                    children
                        .filter(|child| {
                            child.response().map_or(child.type_name() == "notice", |response| !response.auxiliary)
                        })
                        .rev(),
                ),
            }
        }
        path
    }
}
