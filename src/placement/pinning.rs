//! Which containers get CPUs of their own.
