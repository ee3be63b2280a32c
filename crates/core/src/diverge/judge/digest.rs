use std::fmt::Write;

use crate::text::{Secrets, defuse};
use crate::tree::{Event, Prompt, Step};

/// How many characters a digest may have unless the user says otherwise.
pub const DEFAULT_BUDGET: usize = 60_000;
/// The room for one text, from generous to the least that still says something.
const WIDTHS: [usize; 7] = [4_000, 2_000, 1_000, 500, 250, 120, 60];
const EARLIER_PROMPTS: usize = 3;

/// The prompt as numbered lines within `budget` characters: demands, calls, the head and tail of results, and claims.
/// Texts are shortened first; only then are events left out, from the middle.
pub fn digest(prompt: &Prompt, budget: usize, secrets: Secrets) -> String {
    let clean = |text: &str| secrets.text(&defuse(text)).split_whitespace().collect::<Vec<_>>().join(" ");
    let mut earlier: Vec<_> = prompt.history().take(EARLIER_PROMPTS).filter_map(|(tree, _)| tree.text()).collect();
    earlier.reverse();
    let earlier = earlier.into_iter().map(|text| Entry {
        head: "earlier, the user said".to_owned(),
        texts: vec![text.to_owned()],
        weight: 1,
    });
    let mut entries: Vec<Entry> = earlier.chain(prompt.events().map(|event| entry(event, secrets))).collect();
    for entry in &mut entries {
        entry.head = clean(&entry.head);
        entry.texts.iter_mut().for_each(|text| *text = clean(text));
    }
    let ending = format!("the run's ending: {}\n", prompt.ended);
    let room = budget.saturating_sub(ending.len());
    let lines_at = |width| entries.iter().map(|entry| entry.line(width)).collect::<Vec<_>>();
    let length = |lines: &[String]| lines.iter().map(|line| line.chars().count()).sum::<usize>();
    let fitting = WIDTHS.into_iter().map(lines_at).find(|lines| length(lines) <= room);
    fitting.unwrap_or_else(|| both_ends(&lines_at(WIDTHS[WIDTHS.len() - 1]), room)).concat() + &ending
}

struct Entry {
    head: String,
    texts: Vec<String>,
    /// The prompt and the model's words get more room than a result.
    weight: usize,
}

fn entry(event: &Event, secrets: Secrets) -> Entry {
    let within = if event.thread == 1 { String::new() } else { format!(" (in subagent #{})", event.thread) };
    let (name, texts, weight) = match &event.step {
        Step::Prompt(text) => ("user".to_owned(), vec![text.clone().unwrap_or_else(|| "(not recorded)".to_owned())], 8),
        Step::Model(response) => ("response".to_owned(), vec![response.text()], 2),
        Step::Tool(call) => {
            let mut input = call.arguments();
            secrets.value(&mut input);
            let output = call.output.as_ref().map_or("(not recorded)".into(), |output| output.text());
            (format!("call {}", call.name), vec![input.to_string(), format!("{}: {output}", call.outcome)], 1)
        }
        Step::Agent(agent) => ("subagent".to_owned(), vec![agent.brief.clone().unwrap_or_default()], 1),
        Step::Notice(notice) => (notice.kind.to_string(), vec![notice.text.clone()], 1),
    };
    Entry { head: format!("#{} {name}{within}", event.n), texts, weight }
}

impl Entry {
    fn line(&self, width: usize) -> String {
        let mut line = format!("{}:", self.head);
        for (index, text) in self.texts.iter().enumerate() {
            let half = width * self.weight / 2;
            let _ = match text.char_indices().nth(half).zip(text.char_indices().nth_back(half)) {
                Some(((head, _), (tail, _))) if head < tail => {
                    write!(line, "{} {} […] {}", [" ", " =>"][index].trim_end(), &text[..head], &text[tail..])
                }
                _ => write!(line, "{} {text}", [" ", " =>"][index].trim_end()),
            };
        }
        line.trim_end().to_owned() + "\n"
    }
}

fn both_ends(lines: &[String], room: usize) -> Vec<String> {
    const MARK_LENGTH: usize = 40;
    let fitting = |lines: &mut dyn Iterator<Item = &String>| {
        let used = lines.scan(0, |used, line| Some(*used + line.chars().count()).inspect(|sum| *used = *sum));
        used.take_while(|&used| used <= room.saturating_sub(MARK_LENGTH) / 2).count()
    };
    let (head, tail) = (fitting(&mut lines.iter()), fitting(&mut lines.iter().rev()));
    [&lines[..head], &[format!("[{} events left out]\n", lines.len() - head - tail)], &lines[lines.len() - tail..]]
        .concat()
}
