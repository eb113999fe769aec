/** `toolsift/gateway`: three client protocols over one inference server. */
export {};
