package errorlog

// Version must rise whenever any log would get another signature or be cleaned
// differently. Stores then derive their signatures anew.
const Version = 2
