"""The application: conversation, commands, store, retraining, dashboard and command line."""
