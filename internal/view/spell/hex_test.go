package spell

import (
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

func TestHexIsStrconvs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.Uint64().Draw(t, "n")
		if got, want := string(AppendHex([]byte("0x"), n)), "0x"+strconv.FormatUint(n, 16); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	})
}
