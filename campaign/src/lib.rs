//! Campaigns: scheduling cases over targets, and the store that they resume from.
