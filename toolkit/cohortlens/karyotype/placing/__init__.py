"""Place new karyotypes among finished groups: by founder, by medoid, or by their nearest cases."""
