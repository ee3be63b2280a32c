//! The messages of OTLP's trace service, as protobuf and in its JSON mapping: ids in hex, 64-bit numbers as strings.

use prost::{Message, Oneof};
use serde::{Serialize, Serializer};

pub const KIND_INTERNAL: i32 = 1;
pub const KIND_CLIENT: i32 = 3;
pub const STATUS_ERROR: i32 = 2;

#[derive(Message, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    #[prost(message, repeated, tag = 1)]
    resource_spans: Vec<ResourceSpans>,
}

#[derive(Message, Serialize)]
#[serde(rename_all = "camelCase")]
struct ResourceSpans {
    #[prost(message, required, tag = 1)]
    resource: Resource,
    #[prost(message, repeated, tag = 2)]
    scope_spans: Vec<ScopeSpans>,
}

#[derive(Message, Serialize)]
struct Resource {
    #[prost(message, repeated, tag = 1)]
    attributes: Vec<KeyValue>,
}

#[derive(Message, Serialize)]
struct ScopeSpans {
    #[prost(message, required, tag = 1)]
    scope: Scope,
    #[prost(message, repeated, tag = 2)]
    spans: Vec<Span>,
}

#[derive(Message, Serialize)]
struct Scope {
    #[prost(string, tag = 1)]
    name: String,
    #[prost(string, tag = 2)]
    version: String,
}

#[derive(Message, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Span {
    #[prost(bytes = "vec", tag = 1)]
    #[serde(serialize_with = "hex")]
    pub trace_id: Vec<u8>,
    #[prost(bytes = "vec", tag = 2)]
    #[serde(serialize_with = "hex")]
    pub span_id: Vec<u8>,
    #[prost(bytes = "vec", tag = 4)]
    #[serde(serialize_with = "hex", skip_serializing_if = "Vec::is_empty")]
    pub parent_span_id: Vec<u8>,
    #[prost(string, tag = 5)]
    pub name: String,
    #[prost(int32, tag = 6)]
    pub kind: i32,
    #[prost(fixed64, tag = 7)]
    #[serde(serialize_with = "decimal")]
    pub start_time_unix_nano: u64,
    #[prost(fixed64, tag = 8)]
    #[serde(serialize_with = "decimal")]
    pub end_time_unix_nano: u64,
    #[prost(message, repeated, tag = 9)]
    pub attributes: Vec<KeyValue>,
    #[prost(message, repeated, tag = 11)]
    pub events: Vec<Event>,
    #[prost(uint32, tag = 12)]
    pub dropped_events_count: u32,
    #[prost(message, optional, tag = 15)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<Status>,
}

#[derive(Message, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Event {
    #[prost(fixed64, tag = 1)]
    #[serde(serialize_with = "decimal")]
    pub time_unix_nano: u64,
    #[prost(string, tag = 2)]
    pub name: String,
    #[prost(message, repeated, tag = 3)]
    pub attributes: Vec<KeyValue>,
}

#[derive(Message, Serialize)]
pub struct Status {
    #[prost(string, tag = 2)]
    pub message: String,
    #[prost(int32, tag = 3)]
    pub code: i32,
}

#[derive(Clone, Message, Serialize)]
pub struct KeyValue {
    #[prost(string, tag = 1)]
    key: String,
    #[prost(message, required, tag = 2)]
    value: AnyValue,
}

#[derive(Clone, Message, Serialize)]
#[serde(transparent)]
struct AnyValue {
    #[prost(oneof = "Value", tags = "1, 2, 3, 4, 5")]
    value: Option<Value>,
}

#[derive(Clone, Oneof, Serialize)]
pub enum Value {
    #[prost(string, tag = 1)]
    #[serde(rename = "stringValue")]
    Text(String),
    #[prost(bool, tag = 2)]
    #[serde(rename = "boolValue")]
    Flag(bool),
    #[prost(int64, tag = 3)]
    #[serde(rename = "intValue", serialize_with = "decimal")]
    Integer(i64),
    #[prost(double, tag = 4)]
    #[serde(rename = "doubleValue")]
    Number(f64),
    #[prost(message, tag = 5)]
    #[serde(rename = "arrayValue")]
    List(List),
}

#[derive(Clone, Message, Serialize)]
pub struct List {
    #[prost(message, repeated, tag = 1)]
    values: Vec<AnyValue>,
}

impl Request {
    pub fn new(spans: Vec<Span>) -> Self {
        let scope = Scope { name: "obs".to_owned(), version: env!("CARGO_PKG_VERSION").to_owned() };
        let resource = Resource { attributes: vec![KeyValue::new("service.name", Value::Text("obs".to_owned()))] };
        Self { resource_spans: vec![ResourceSpans { resource, scope_spans: vec![ScopeSpans { scope, spans }] }] }
    }
}

impl KeyValue {
    pub fn new(key: &str, value: Value) -> Self {
        Self { key: key.to_owned(), value: AnyValue { value: Some(value) } }
    }
}

impl Value {
    pub fn list(texts: impl IntoIterator<Item = String>) -> Self {
        Self::List(List { values: texts.into_iter().map(|text| AnyValue { value: Some(Self::Text(text)) }).collect() })
    }
}

fn hex<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    let id = bytes.iter().fold(0u128, |id, &byte| id << 8 | u128::from(byte));
    serializer.collect_str(&format_args!("{id:0digits$x}", digits = bytes.len() * 2))
}

fn decimal<S: Serializer>(number: &impl std::fmt::Display, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(number)
}
