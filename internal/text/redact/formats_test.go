package redact

import "testing"

// The shapes are spelled apart from the table of formats, so that a row that is missing or too narrow fails.
func TestTokensAsVendorsIssueThem(t *testing.T) {
	routable := fake(base64URL, 33) + ".01." + fake(lower|digit, 9)
	tokens := []string{
		"ghp_" + fake(alnum, 36), "github_pat_" + fake(alnum, 22) + "_" + fake(alnum, 59),
		"ghs_" + fake(digit, 6) + "_" + fakeJWT(), "ghu_" + fake(digit, 6) + "_" + fakeJWT(),
		"glpat-" + routable, "glrt-t1_" + routable, "glcbt-64_" + fake(base64URL, 20),
		"GR1348941" + fake(base64URL, 20),
		"sk-ant-api03-" + fake(base64URL, 95), "sk-proj-" + fake(base64URL, 156), "AIza" + fake(base64URL, 35),
		"bedrock-api-key-" + fake(base64Std, 900), "xoxb-" + fake(digit, 12) + "-" + fake(digit, 13) + "-" +
			fake(alnum, 24),
		"fo1_" + fake(base64URL, 43), "fm2_" + fake(base64Std, 600), "sha256~" + fake(base64URL, 43),
		"AKCp" + fake(alnum, 69), "cmVmdGtu" + fake(alnum, 56), "eyJrIjoi" + fake(alnum, 96),
		"sgp_" + fake(digit|lowerHex, 16) + "_" + fake(digit|lowerHex, 40),
		"dt0c01." + fake(upper|digit, 24) + "." + fake(upper|digit, 64),
		"xkeysib-" + fake(digit|lowerHex, 64) + "-" + fake(alnum, 16),
	}

	for _, kind := range []string{"pat", "oas", "dt", "rt", "rtr", "ptt", "ft", "imt", "agent", "wt", "soat", "ffct"} {
		tokens = append(tokens, "gl"+kind+"-"+fake(base64URL, 20))
	}
	for _, kind := range []string{"vcp", "vci", "vca", "vcr", "vck"} {
		tokens = append(tokens, kind+"_"+fake(alnum, 24), kind+"_"+fake(alnum, 56))
	}
	for _, kind := range []string{"cfk", "cfut", "cfat", "cfast"} {
		tokens = append(tokens, kind+"_"+fake(alnum, 40)+fake(digit|lowerHex, 8))
	}

	tokens = append(tokens, "AQ."+"Ab8RN6"+fake(base64URL, 44))
	for _, token := range tokens {
		checkText(t, "rejected "+token+" again", "rejected "+SecretMarker+" again")
	}
	terraform := fake(alnum, 14) + ".atlasv1."
	checkText(t, terraform+fake(alnum, 67), terraform+SecretMarker)
}

func TestNamesThatStartLikeTokensSurvive(t *testing.T) {
	for _, text := range []string{
		"bedrock-api-key-rotation-runbook-for-the-staging-and-production-accounts-second-draft",
		"glft-feed-token-handling-notes.md", "ghu_refresh_user_token_before_expiry",
		"AQ.QueueConnectionFactoryBuilder.createDefault", "vcp_readConfigurationFromDisk", "FAQ." + fake(alnum, 50),
		"sgp_parse_source_graph_page_and_return_every_result", "sha256:" + fake(digit|lowerHex, 64),
	} {
		checkText(t, text, text)
	}
}
