package mapped

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestRewriteIsNoticedHoweverOftenItWasChecked(t *testing.T) {
	for _, checks := range []int{0, 1000} {
		path := filepath.Join(t.TempDir(), "library")
		if err := os.WriteFile(path, []byte("old"), 0o644); err != nil {
			t.Fatal(err)
		}
		f, err := Open(path)
		for range checks {
			err = errors.Join(err, f.Check())
		}
		if err := errors.Join(err, os.WriteFile(path, []byte("newer"), 0o644)); err != nil {
			t.Fatal(err)
		}
		if err := f.Check(); !errors.Is(err, ErrChanged) {
			t.Errorf("after %d checks: %v", checks, err)
		}
	}
}
