package source

import (
	"crypto/md5"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/image"
)

func TestForeignBinary(t *testing.T) {
	path := write(t, "settings.js", clean, 0o644)
	dir := filepath.Dir(path)
	elsewhere := filepath.Join(dir, "src")
	if err := os.Mkdir(elsewhere, 0o700); err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		finder *Finder
		want   debuginfo.File
		kept   string
		shown  bool
	}{
		"named":            {finder: new(Finder), want: debuginfo.File{Path: path}},
		"a wrong checksum": {finder: new(Finder), want: debuginfo.File{Path: path, HasMD5: true}},
		"by dots":          {finder: &Finder{Prefix: elsewhere, Moves: []Move{{"/x", elsewhere}}}, want: debuginfo.File{Path: "/x/../settings.js"}},
		"by leading dots":  {finder: &Finder{Prefix: elsewhere, Moves: []Move{{".", elsewhere}}}, want: debuginfo.File{Path: "../settings.js"}},
		"its checksum":     {finder: new(Finder), want: debuginfo.File{Path: path, HasMD5: true, MD5: md5.Sum([]byte(clean))}, shown: true},
		"pointed at":       {finder: &Finder{Moves: []Move{{dir, dir}}}, want: debuginfo.File{Path: path}, shown: true},
		"packed":           {finder: new(Finder), want: debuginfo.File{Path: "/x/vector"}, kept: write(t, "vector", clean, 0o600), shown: true},
	} {
		file := c.finder.Open(&image.Image{Foreign: true, Debug: keptCopy{path: c.kept}}, &c.want, nil)
		if file.HasText() != c.shown || file.Warning != "" || strings.Contains(file.Remedy, "--source-map") == c.shown {
			t.Errorf("%s: got %+v", name, file)
		}
	}
}
