value_range();
