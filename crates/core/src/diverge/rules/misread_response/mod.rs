pub mod cites_unread_source;
pub mod false_success;
pub mod ignored_empty_result;
pub mod ticked_failed_todo;
pub mod training_figure;
pub mod wrong_figure;
