//! A seeded test that the fast decoder and serde_json read the same values, and refuse the same texts.

use fastrand::Rng;
use serde_json::Value;

use super::{Cursor, Parsed};

fn pick(rng: &mut Rng, choices: &[&'static str]) -> &'static str {
    choices[rng.usize(..choices.len())]
}

fn text(rng: &mut Rng, depth: u32) -> String {
    let space = pick(rng, &["", "", " ", "\r\n\t"]);
    let count = rng.usize(..5);
    let pieces =
        ["a", "週", "😀", r"\n", r"\\", r#"\""#, r"\/", r"\u00e9", r"\ud83d\ude00", r"\u0000", "{", ",", "plain words"];
    let value = match rng.u8(..if depth < 4 { 5 } else { 3 }) {
        0 => {
            pick(rng, &["null", "true", "false", "0", "-0.5", "12", "1e3", "2.5E-1", "18446744073709551616"]).to_owned()
        }
        1 | 2 => format!("\"{}\"", (0..count).map(|_| pick(rng, &pieces)).collect::<String>()),
        3 => format!("[{}]", (0..count).map(|_| text(rng, depth + 1)).collect::<Vec<_>>().join(",")),
        _ => {
            let member = |_| format!("\"{}\"{space}:{}", pick(rng, &["a", "type", "週", ""]), text(rng, depth + 1));
            format!("{{{}}}", (0..count).map(member).collect::<Vec<_>>().join(","))
        }
    };
    format!("{space}{value}{space}")
}

/// Reads the next value with the cursor, and compares each part of it.
fn compare(c: &mut Cursor<'_>, json: &[u8]) -> Parsed {
    let first = c.peek()?;
    let expected: Value =
        serde_json::Deserializer::from_slice(&json[c.offset()..]).into_iter().next().unwrap().unwrap();
    let (mut items, mut keys) = (0, Vec::new());
    let raw = c.spanning(|c| match first {
        b'{' => c.object(|c, key| {
            keys.push(str::from_utf8(key).unwrap());
            compare(c, json)
        }),
        b'[' => c.array(|c| compare(c, json).map(|()| items += 1)),
        b'"' => c.string().map(|text| assert_eq!(text.as_deref(), expected.as_str())),
        b't' | b'f' | b'n' => c.flag().map(|flag| assert_eq!(flag, expected == true)),
        _ => c.number().map(|number| assert_eq!(number, expected.as_f64())),
    })?;
    assert_eq!(serde_json::from_slice::<Value>(raw).unwrap(), expected);
    assert_eq!(items, expected.as_array().map_or(0, Vec::len));
    assert!(expected.as_object().into_iter().flatten().all(|(key, _)| keys.contains(&key.as_str())));
    Ok(())
}

#[test]
fn the_cursor_reads_what_serde_json_reads() {
    for seed in 0..3000 {
        let json = text(&mut Rng::with_seed(seed), 0);
        compare(&mut Cursor::new(json.as_bytes()), json.as_bytes()).unwrap();
    }
}

#[test]
fn the_cursor_refuses_what_serde_json_refuses() {
    let mut refused = 0;
    for seed in 0..10_000 {
        let mut rng = Rng::with_seed(seed);
        let mut json = format!("[{}]", text(&mut rng, 0)).into_bytes();
        let at = rng.usize(..json.len());
        match rng.u8(..3) {
            0 => json.truncate(at),
            1 => drop(json.remove(at)),
            _ => json[at] = *rng.choice(b"{}[]\",:\\\n0-e.u\xff").unwrap(),
        }
        let mut cursor = Cursor::new(&json);
        let is_whole = cursor.skip().is_ok() && json[cursor.offset()..].trim_ascii().is_empty();
        let expected = serde_json::from_slice::<serde::de::IgnoredAny>(&json).is_ok();
        assert_eq!(is_whole, expected, "seed {seed}: {}", json.escape_ascii());
        refused += usize::from(!expected);
    }
    assert!((5000..9500).contains(&refused));
}
