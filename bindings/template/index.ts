/** `toolsift/template`: rendering chat templates, and finding their formats. */
export {};
