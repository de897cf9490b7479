/* The methods that the header, the site file and configure say more of. */
#ifndef WP_HEADER_ROWS_H
#define WP_HEADER_ROWS_H

/* A method whose verdict and race a host can test. */
struct wp_featured {
    const char *name;
    int choice;
    const char *method;
};

/* The list ends with a row of zeros. */
const struct wp_featured *wp_featured_methods(void);

#endif
