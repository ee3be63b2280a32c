//! Gives each millisecond to exactly one of the segments that cover it.

use super::{Part, Segment, Split};
use crate::Span;

/// Which claim wins where segments overlap, strongest first: a person's wait, then what was measured, then what was inferred.
const CLAIMS: [(Part, bool); 9] = [
    (Part::UserWait, false),
    (Part::Permission, true),
    (Part::Model, true),
    (Part::Tool, true),
    (Part::Hooks, true),
    (Part::Retry, false),
    (Part::Model, false),
    (Part::Tool, false),
    (Part::ToolOrPermission, false),
];

pub(super) fn split<'s>(wall: Span, segments: impl Iterator<Item = &'s Segment>) -> Split {
    let mut edges = Vec::new();
    for segment in segments {
        let claim = CLAIMS.iter().position(|&claim| claim == (segment.part, segment.measured));
        if let Some((span, claim)) = segment.span.within(wall).zip(claim) {
            let rank = claim + usize::from(segment.encloses) * CLAIMS.len();
            edges.extend([(span.start, rank, 1), (span.end, rank, -1)]);
        }
    }
    edges.sort_unstable();
    edges.push((wall.end, 0, 0));

    let mut split = Split { wall_ms: Some(wall.millis()), ..Split::default() };
    let (mut open, mut start) = ([0i32; 2 * CLAIMS.len()], wall.start);
    for (end, rank, change) in edges {
        let winner = open.iter().position(|&count| count > 0);
        let (part, measured) = winner.map_or((Part::Unattributed, false), |rank| CLAIMS[rank % CLAIMS.len()]);
        let millis = Span { start, end }.millis();
        split.breakdown_ms.0[part as usize] += millis;
        split.measured_ms.0[part as usize] += if measured { millis } else { 0 };
        open[rank] += change;
        start = end;
    }
    split
}
