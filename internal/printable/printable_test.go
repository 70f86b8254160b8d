package printable

import "testing"

func TestString(t *testing.T) {
	for in, want := range map[string]string{
		`a<b>::c "\n"`:      `a<b>::c "\n"`,
		"größe_日本":          "größe_日本",
		"\x1b]0;title\a":    `\x1b]0;title\a`,
		"one\ntwo\r\x7f":    `one\ntwo\r\x7f`,
		"\u009b31m \x9b31m": `\u009b31m \x9b31m`,
		"a\u202eb\u2028":    `a\u202eb\u2028`,
	} {
		if got := String(in); got != want {
			t.Errorf("String(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestEveryByteInEveryPlace(t *testing.T) {
	for c := range 256 {
		for at := range 19 {
			text := []byte("  ~~abcdefgh  ~~xyz")
			text[at] = byte(c)
			if want := c >= ' ' && c <= '~'; plain(string(text)) != want {
				t.Errorf("plain(%q) is not %v", text, want)
			}
		}
	}
}
