"""Platform adapters: they translate and deliver, and decide nothing."""
