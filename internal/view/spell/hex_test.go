package spell

import (
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/hotasm/hotasm/internal/testenv"
)

func TestHexIsStrconvs(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		n := rapid.Uint64().Draw(t, "n")
		if got, want := string(AppendHex([]byte("0x"), n)), "0x"+strconv.FormatUint(n, 16); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	})
}
