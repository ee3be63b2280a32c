//! JUnit XML, as in the `junit-10.xsd` of Jenkins. A divergence is a `failure`; a run that cannot be judged is an `error`.

use std::io;

use obstrace_core::diverge::compare::Standing;
use obstrace_core::text::Secrets;
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::Gate;
use super::run::{Run, named};

const SUITE: &str = "obs diverge";

pub fn report(runs: &[Run], gate: &Gate, secrets: Secrets) -> io::Result<Vec<u8>> {
    let failures = runs.iter().filter(|run| run.standing == Standing::Diverged).count();
    let errors = runs.len() - gate.pass_rate.passed - failures;
    let counts = [runs.len(), failures, errors].map(|count| count.to_string());
    let totals = [("name", SUITE), ("tests", &counts[0]), ("failures", &counts[1]), ("errors", &counts[2])];

    let mut xml = Writer::new_with_indent(Vec::new(), ' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let suite = |xml: &mut Writer<Vec<u8>>| {
        xml.create_element("properties").write_inner_content(|xml| {
            for (name, value) in [("gate", gate.outcome()), ("pass_rate", &gate.sentence())] {
                xml.create_element("property").with_attributes([("name", name), ("value", value)]).write_empty()?;
            }
            Ok(())
        })?;
        named(runs).try_for_each(|(name, run)| case(xml, &name, run, secrets))
    };
    xml.create_element("testsuites").with_attributes(totals).write_inner_content(|xml| {
        xml.create_element("testsuite").with_attributes(totals).write_inner_content(suite).map(drop)
    })?;
    Ok([xml.into_inner(), b"\n".to_vec()].concat())
}

fn case(xml: &mut Writer<Vec<u8>>, name: &str, run: &Run, secrets: Secrets) -> io::Result<()> {
    // XML has no way to write these two, nor the control characters that cleaning removes.
    let clean = |text: &str| secrets.clean(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    let millis: Option<u64> = run.judged.iter().map(|judged| judged.summary.wall_ms).sum();
    let seconds = millis.filter(|_| !run.judged.is_empty()).map(|millis| format!("{:.3}", millis as f64 / 1e3));
    let case = xml
        .create_element("testcase")
        .with_attributes([("name", &*clean(name)), ("classname", "obs")])
        .with_attributes(seconds.as_deref().map(|seconds| ("time", seconds)));
    let tag = match run.standing {
        Standing::Passed => return case.write_empty().map(drop),
        Standing::Diverged => "failure",
        _ => "error",
    };
    case.write_inner_content(|xml| {
        xml.create_element(tag)
            .with_attributes([("type", &*run.label()), ("message", &*clean(&run.reason()))])
            .write_text_content(BytesText::new(&clean(&run.details)))
            .map(drop)
    })
    .map(drop)
}
