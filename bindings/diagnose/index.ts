/** `toolsift/diagnose`: finds why an output did not give the call that it seems to hold. */
export {};
