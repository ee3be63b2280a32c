//! Core's tables as Arrow, handed over through the PyCapsule interface.

use std::sync::Arc;

use arrow_array::ffi::FFI_ArrowSchema;
use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_array::{
    ArrayRef, BooleanArray, DurationMillisecondArray, Float64Array, Int64Array, LargeStringArray, RecordBatch,
    RecordBatchIterator, TimestampMillisecondArray,
};
use arrow_schema::Schema;
use obstrace_core::Time;
use obstrace_core::tables::{Frame, Values};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

#[pyclass(frozen)]
pub struct Table(RecordBatch);

impl From<Frame> for Table {
    fn from(frame: Frame) -> Self {
        let columns = frame.columns.into_iter().map(|column| (column.name, array(column.values), true));
        Self(RecordBatch::try_from_iter_with_nullable(columns).expect("columns of one length"))
    }
}

fn array(values: Values) -> ArrayRef {
    let signed = |counts: Vec<Option<u64>>| counts.into_iter().map(|count| i64::try_from(count?).ok());
    match values {
        Values::Text(texts) => Arc::new(LargeStringArray::from_iter(texts)),
        Values::Count(counts) => Arc::new(Int64Array::from_iter(signed(counts))),
        Values::Dollars(dollars) => Arc::new(Float64Array::from(dollars)),
        Values::Flag(flags) => Arc::new(BooleanArray::from(flags)),
        Values::Duration(millis) => Arc::new(DurationMillisecondArray::from_iter(signed(millis))),
        Values::Time(times) => {
            let millis = times.into_iter().map(|time| time.map(Time::millis));
            Arc::new(TimestampMillisecondArray::from_iter(millis).with_timezone("UTC"))
        }
    }
}

#[pymethods]
impl Table {
    fn rows(&self) -> usize {
        self.0.num_rows()
    }

    fn columns(&self) -> Vec<&String> {
        self.0.schema_ref().fields().iter().map(|field| field.name()).collect()
    }

    fn schema<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyCapsule>> {
        let schema: &Schema = self.0.schema_ref();
        let schema = FFI_ArrowSchema::try_from(schema).expect("types that the C interface has");
        PyCapsule::new_with_value(py, schema, c"arrow_schema")
    }

    fn stream<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyCapsule>> {
        let batches = RecordBatchIterator::new([Ok(self.0.clone())], self.0.schema());
        PyCapsule::new_with_value(py, FFI_ArrowArrayStream::new(Box::new(batches)), c"arrow_array_stream")
    }
}
