package locate

import (
	"cmp"
	"crypto/x509"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"os"
	"path/filepath"

	"github.com/hotasm/hotasm/internal/mapped"
)

// readSigners returns the certificates, in PEM or DER, that IMA signatures are held against.
func readSigners() (signers []*x509.Certificate) {
	for _, dir := range filepath.SplitList(cmp.Or(os.Getenv("DEBUGINFOD_IMA_CERT_PATH"), "/etc/keys/ima")) {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			der, _ := os.ReadFile(filepath.Join(dir, entry.Name()))
			if block, _ := pem.Decode(der); block != nil {
				der = block.Bytes
			}
			if signer, err := x509.ParseCertificate(der); err == nil {
				signers = append(signers, signer)
			}
		}
	}
	return signers
}

// verifyIMA tests a file against its signature, which is the kernel's signature_v2_hdr in hexadecimal: a byte each for
// the type, the version and the hash algorithm, four for the key's id, two for the length, and the signature proper.
func verifyIMA(path, signature string, signers []*x509.Certificate) error {
	const (
		digitalSignature = 3
		version          = 2
		headerSize       = 9
	)
	raw, err := hex.DecodeString(signature)
	if err != nil || len(raw) <= headerSize || raw[0] != digitalSignature || raw[1] != version {
		return errors.New("it has no signature")
	}
	file, err := mapped.Open(path)
	if err != nil {
		return err
	}
	for _, signer := range signers {
		if signer.CheckSignature(algorithm(signer.PublicKeyAlgorithm, raw[2]), file.Data, raw[headerSize:]) == nil {
			return nil
		}
	}
	return errors.New("no certificate in DEBUGINFOD_IMA_CERT_PATH verifies its signature")
}

// algorithm pairs a kind of key with one of the kernel's hash_algo numbers.
func algorithm(key x509.PublicKeyAlgorithm, hash byte) x509.SignatureAlgorithm {
	const sha256, sha384, sha512 = 4, 5, 6
	return map[x509.PublicKeyAlgorithm]map[byte]x509.SignatureAlgorithm{
		x509.RSA:   {sha256: x509.SHA256WithRSA, sha384: x509.SHA384WithRSA, sha512: x509.SHA512WithRSA},
		x509.ECDSA: {sha256: x509.ECDSAWithSHA256, sha384: x509.ECDSAWithSHA384, sha512: x509.ECDSAWithSHA512},
	}[key][hash]
}
