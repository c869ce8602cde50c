# Projects source this to activate CANN. `orchestrate exec` has already set every variable.
