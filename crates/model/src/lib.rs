//! Workflows, their graph and the API's types.
