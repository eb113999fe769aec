// The exports of the transcoder.
