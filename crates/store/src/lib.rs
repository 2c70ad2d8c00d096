//! Every query on Jobgrid's own database.
