"""From the FAQ and the labels to a live model: what may train, the process that trains, and the versions."""
