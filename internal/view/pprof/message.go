package pprof

import "encoding/binary"

// message is an encoded protocol buffer. The format needs only two of the wire types, and pprof's own package
// would add a quarter of a millisecond to the start of every command.
type message []byte

// field is the number of a field in pprof's profile.proto.
type field uint64

const (
	profileSampleType, profileSample, profileMapping, profileLocation field = 1, 2, 3, 4
	profileFunction, profileString, profileDefaultType                field = 5, 6, 14

	typeName, typeUnit field = 1, 2

	sampleLocations, sampleValues field = 1, 2

	mappingID, mappingStart, mappingLimit, mappingOffset, mappingFile, mappingBuildID field = 1, 2, 3, 4, 5, 6
	mappingHasFunctions, mappingHasFiles, mappingHasLines, mappingHasInlines          field = 7, 8, 9, 10

	locationID, locationMapping, locationAddress, locationLine field = 1, 2, 3, 4

	lineFunction, lineNumber, lineColumn field = 1, 2, 3

	functionID, functionName, functionLinkage, functionFile, functionStart field = 1, 2, 3, 4, 5
)

// number adds an integer, unless it is zero, which is the default.
func (m message) number(f field, n uint64) message {
	if n == 0 {
		return m
	}
	return m.packed(uint64(f) << 3).packed(n)
}

// bytes adds a string, a message, or a list of packed integers.
func (m message) bytes(f field, data message) message {
	const delimited = 2
	return append(m.packed(uint64(f)<<3|delimited).packed(uint64(len(data))), data...)
}

// packed adds a bare integer.
func (m message) packed(n uint64) message { return binary.AppendUvarint(m, n) }
