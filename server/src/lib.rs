//! A visual workflow designer and scheduler for data teams.
