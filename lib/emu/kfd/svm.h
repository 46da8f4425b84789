/* The SVM request, which sets and gets the attributes of ordinary memory. */
#ifndef UMX_EMU_KFD_SVM_H
#define UMX_EMU_KFD_SVM_H

/** The caller holds the memory lock. */
int svm_request(void *request);

#endif
