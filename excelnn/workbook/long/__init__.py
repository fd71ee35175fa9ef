"""The long sheets, which repeat the network once in each column."""
