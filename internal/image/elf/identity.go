package elf

import (
	"crypto/sha256"
	"debug/elf"
	"encoding/hex"
	"hash/crc32"
	"strings"

	"golang.org/x/sys/cpu"
)

// BuildID identifies a build. It is in lower-case hexadecimal, as paths and messages have it.
type BuildID string

// NewBuildID spells out a build id's bytes.
func NewBuildID(raw []byte) BuildID { return BuildID(hex.EncodeToString(raw)) }

// recordedDigits is the room that perf.data has for a build id. perf cuts longer ones, and its old versions pad
// shorter ones with zeros.
const recordedDigits = 40

// Matches reports whether a file's build id is the one that a recording gives.
func (id BuildID) Matches(recorded BuildID) bool {
	if len(recorded) == recordedDigits && id != "" {
		n := min(len(id), recordedDigits)
		return id[:n] == recorded[:n] && strings.Trim(string(recorded[n:]), "0") == ""
	}
	return id == recorded && id != ""
}

// IsDigest reports whether an id may be that of [File.Digest].
func (id BuildID) IsDigest() bool { return len(id) == 2*sha256.Size }

// Digest returns the SHA-256 of the file, by which a recording knows one that has no build id.
func (f *File) Digest() ([]byte, error) {
	sum := sha256.New()
	_, err := f.WriteTo(sum)
	return sum.Sum(nil), err
}

// Is reports whether the file is the build that a recording gives, by its build id or its content.
func (f *File) Is(recorded BuildID) bool {
	if f.BuildID != "" || !recorded.IsDigest() {
		return f.BuildID.Matches(recorded)
	}
	f.digest.Do(func() {
		if sum, err := f.Digest(); err == nil {
			f.digest.id = NewBuildID(sum)
		}
	})
	return f.digest.id == recorded
}

func (f *File) readBuildID() BuildID {
	for i := range f.sections {
		if s := &f.sections[i]; s.kind == elf.SHT_NOTE {
			if id := f.buildIDNote(f.raw(s), s.align); id != "" {
				return id
			}
		}
	}
	return ""
}

// maxNotes bounds the notes read from one section. The build id is alone, or among the kernel's thirty.
const maxNotes = 256

// BuildIDInNotes returns the build id among notes that are in no file, as the running kernel's are in /sys.
func BuildIDInNotes(notes []byte) BuildID {
	f := File{encoding: encoding{big: cpu.IsBigEndian}}
	return f.buildIDNote(notes, 4)
}

func (f *File) buildIDNote(notes []byte, align uint64) BuildID {
	const (
		header     = 12
		gnuBuildID = 3
		longest    = 256
	)
	if align != 8 {
		align = 4
	}
	for n := 0; n < maxNotes && len(notes) >= header; n++ {
		nameSize := uint64(f.u32(notes))
		size := uint64(f.u32(notes[4:]))
		kind := f.u32(notes[8:])
		at := alignUp(header+nameSize, align)
		if kind == gnuBuildID && size <= longest && string(slice(notes, header, nameSize)) == "GNU\x00" {
			return NewBuildID(slice(notes, at, size))
		}
		notes = tail(notes, alignUp(at+size, align))
	}
	return ""
}

// DebugLink returns the name and the checksum of the separate debug file that .gnu_debuglink gives, if any.
func (f *File) DebugLink() (name string, crc uint32) {
	link, _ := f.Section(".gnu_debuglink")
	name = string(cstring(link, 0))
	sum := tail(link, alignUp(uint64(len(name))+1, 4))
	if len(sum) < 4 {
		return "", 0
	}
	return name, f.u32(sum)
}

// CRC returns the checksum that a debug link to the file would have.
func (f *File) CRC() (uint32, error) {
	sum := crc32.NewIEEE()
	_, err := f.WriteTo(sum)
	return sum.Sum32(), err
}
