package source

import (
	"bytes"
	"crypto/md5"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"
	"time"
	"unicode/utf8"
	"unsafe"

	"golang.org/x/sys/unix"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/mapped"
)

const (
	// maxSize is several times the largest amalgamations and generated parsers.
	maxSize = 64 << 20
	// maxLine keeps minified code, which has one line, from being repeated whole beside every instruction.
	maxLine = 1000
	// slack covers a checkout or an archive that writes a binary and its source in no particular order.
	slack = 2 * time.Second
)

// read returns the file at a place as the text of want.
func read(at place, want *debuginfo.File, img *image.Image) *File {
	path := at.path
	file := &File{Path: want.Path}
	raw, info, err := readAll(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ENOTDIR) {
		return file
	}
	if err != nil {
		file.Warning = fmt.Sprintf("source withheld: %v", err)
		return file
	}
	text := decode(raw)
	switch {
	case want.HasMD5 && md5.Sum(raw) != want.MD5 && md5.Sum(text) != want.MD5:
		file.Warning = fmt.Sprintf("source withheld: %s is not the file that was compiled (its checksum differs); "+
			"point --source-map or --prefix at a copy of that one", path)
		return file
	case want.HasMD5, at.origin == released:
	case private(path, info) && (at.origin != kept || !img.Foreign): // all that is unpacked from an archive is private
		file.Warning = fmt.Sprintf("source withheld: %s is private and is not named like source; "+
			"if it is source, make it readable by all", path)
		return file
	case at.origin != kept && !img.Built.IsZero() && info.ModTime().After(img.Built.Add(slack)):
		file.Warning = fmt.Sprintf("%s is newer than the binary, so its lines may have moved", path)
	}
	if !want.HasMD5 && at.origin != released {
		file.Modified = info.ModTime()
	}
	file.Local = path
	file.lines = strings.Split(unsafe.String(unsafe.SliceData(text), len(text)), "\n") // nothing else has the text
	for i, line := range file.lines {
		if len(line) > maxLine {
			file.lines[i] = strings.ToValidUTF8(line[:maxLine], "") + "…"
		}
	}
	return file
}

func readAll(path string) ([]byte, fs.FileInfo, error) {
	f, info, err := mapped.OpenRegular(path)
	if err != nil {
		return nil, nil, err
	}
	defer f.Close()
	if info.Size() > maxSize {
		return nil, nil, fmt.Errorf("%s is over the limit of %d MiB", path, maxSize>>20)
	}
	raw := make([]byte, info.Size())
	if _, err := io.ReadFull(f, raw); err != nil {
		return nil, nil, fmt.Errorf("read %s: %w", path, err)
	}
	return raw, info, nil
}

// decode returns UTF-8 with Unix line ends. Compilers count a lone carriage return as a line end too.
func decode(raw []byte) []byte {
	text := bytes.TrimPrefix(raw, []byte("\ufeff"))
	if !utf8.Valid(raw) {
		text, _, _ = transform.Bytes(unicode.BOMOverride(charmap.Windows1252.NewDecoder()), raw)
	}
	if bytes.IndexByte(text, '\r') < 0 {
		return text
	}
	return bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
}

// private guards against a binary whose debug information names a key or a password file, which would then be
// copied into a listing that its reader passes on.
func private(path string, info fs.FileInfo) bool {
	const sourceExtensions = " .adb .ads .asm .c .c++ .cc .cjs .cpp .cu .cxx .d .def .f .f90 .go .h .hh .hpp .hs .hxx " +
		".inc .inl .ipp .java .jl .js .l .m .mjs .ml .mm .nim .pas .pyx .rs .s .swift .tcc .ts .y .zig "
	return info.Mode().Perm()&0o004 == 0 && !strings.Contains(sourceExtensions, " "+strings.ToLower(filepath.Ext(path))+" ")
}
